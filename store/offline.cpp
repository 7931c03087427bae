#include "store/offline.hpp"

#include <xxhash.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "store/archive.hpp"
#include "store/folder.hpp"
#include "store/vault.hpp"

namespace store {
namespace {

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

/// What a table should hold, worked out from the journal alone.
class Replay {
 public:
  /// Without the journal's beginning, it knows only the rows that it has seen change.
  explicit Replay(bool has_beginning) : has_beginning_(has_beginning) {}

  void apply(const tables::Change& change, tables::Residency residency) {
    const std::uint64_t key = hash_of(change.key);
    const std::uint64_t row = change.value.empty() ? 0 : hash_of(change.value, key);
    sum_ += row;
    if (residency == tables::Residency::log) {
      if (first_appended_.empty()) first_appended_ = change.key;
      return;
    }
    sum_ -= std::exchange(rows_[key], row);
    if (row == 0 && has_beginning_) rows_.erase(key);
  }

  [[nodiscard]] bool knows(std::string_view key) const {
    return has_beginning_ || rows_.contains(hash_of(key)) ||
           (!first_appended_.empty() && key >= first_appended_);
  }
  /// Of the rows' hashes, so that it does not depend on their order.
  [[nodiscard]] std::uint64_t sum() const { return sum_; }

 private:
  bool has_beginning_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> rows_;
  std::string first_appended_;
  std::uint64_t sum_ = 0;
};

void compare(const tables::AnyTable& table, const Replay& replayed, const tables::Reader& stored,
             tables::Findings& findings) {
  std::uint64_t sum = 0;
  stored.scan(table.spec().number, {}, tables::Order::ascending, [&](auto key, auto value) {
    table.check(key, value);
    if (replayed.knows(key)) sum += hash_of(value, hash_of(key));
    return true;
  });
  findings.expect(sum == replayed.sum(), "table {} in the state differs from the journal",
                  table.spec().name);
}

/// An archive may overlap the journal, or go on where a restored journal has taken another course.
void check_files_not_read(const std::filesystem::path& archive, const JournalFiles& read,
                          std::uint64_t deployment) {
  for (const auto& [first, file] : journal_files(archive)) {
    if (read.contains(first) && read.at(first) == file) continue;
    if (read_journal_file(first, file, [](const auto& /*batch*/) {}).deployment != deployment) {
      throw Failure{{base::ErrorCode::conflict, file.string(), "it is of another deployment"}};
    }
  }
}

}  // namespace

bool exists_in(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return exists(journal_in(folder), unreadable);
}

base::Result<Head> verify(const std::filesystem::path& folder,
                          std::span<const std::filesystem::path> archives,
                          const tables::Catalog& catalog, tables::Findings& findings,
                          base::FunctionRef<void(const tables::Reader&)> check_rows) {
  Head head;
  const auto checked = guarded([&] {
    expect_store_in(folder);
    const base::Descriptor pin = pin_journal(folder);
    // The state first: whatever it has is then in the journal, even beside a running server.
    State state(state_in(folder), catalog, lmdb::Access::read);
    StateFile::Snapshot snapshot(state.file());
    const std::uint64_t unstored = state.resume(snapshot.positions());
    const JournalFiles files = files_with_archives(folder, archives);
    if (archives.empty()) expect_not_archived(folder, files, unstored);
    const std::uint64_t first = archives.empty() ? first_kept(folder, files) : 1;
    std::vector<Replay> replays(ByTable<bool>().size(), Replay(first == 1));
    std::uint64_t sorted_bytes = 0;
    const BatchHeader next = read_journal(files, journal_in(folder), first, [&](const auto& batch) {
      for (tables::Source in(batch->changes()); !in.rest().empty();) {
        const tables::Change change = tables::take_change(in);
        const tables::Spec* spec = state.file().spec(change.table);
        tables::Source::expect(spec != nullptr, "it has a table that only a later release knows");
        replays[change.table].apply(change, spec->residency);
      }
      if (batch->header().sequence >= unstored) state.follow(batch, 0);
      if (state.backlog(Group::resident).journal_bytes - sorted_bytes < (16U << 20U)) return;
      sorted_bytes = state.backlog(Group::resident).journal_bytes;
      state.merge_runs();
    });
    expect_journal_to_reach(snapshot.positions(), next, folder);
    for (const auto& archive : archives) check_files_not_read(archive, files, next.deployment);
    state.overlay(snapshot);
    for (const tables::AnyTable* table : catalog.tables()) {
      compare(*table, std::exchange(replays[table->spec().number], Replay(false)), snapshot,
              findings);
    }
    check_rows(snapshot);
    head = {next.epoch, next.sequence - 1, next.time, first};
  });
  return checked.map([&] { return head; });
}

base::Result<> copy(const std::filesystem::path& folder, const std::filesystem::path& target) {
  return guarded([&] {
    expect_store_in(folder);
    const base::Descriptor pin = pin_journal(folder);
    create_directory(state_in(target).parent_path());
    create_directory(journal_in(target));
    copy_archive_mark(folder, target);
    lmdb::Environment(state_in(folder), lmdb::Access::read).copy_to(state_in(target));
    for (const auto& [first, file] : journal_files(journal_in(folder))) {
      copy_records(file, journal_in(target) / file.filename());
    }
    Vault::copy(folder, target);
    for (const auto& made : {state_in(target).parent_path(), journal_in(target), target}) {
      or_throw(base::sync_path(made));
    }
  });
}

base::Result<> begin_epoch(const std::filesystem::path& folder, const Head& head,
                           base::Instant now) {
  return guarded([&] {
    const base::Descriptor lock = lock_folder(folder);
    BatchHeader next =
        read_journal(journal_in(folder), head.sequence, [](const auto& /*batch*/) {});
    ++next.epoch;
    next.time = std::max(now, next.time);
    // No table gains four rows in a microsecond, so this stays ahead of the original, and of any
    // copy that was restored earlier.
    constexpr std::uint64_t ids_per_microsecond = 4;
    const auto microseconds = static_cast<std::uint64_t>(next.time.time_since_epoch().count());
    next.id_floor = std::max(next.id_floor, microseconds * ids_per_microsecond);
    Journal(journal_in(folder), 0).append(Batch(next, {}));
  });
}

void report_crashes_as_damage() { lmdb::report_crashes_as_damage(); }

}  // namespace store
