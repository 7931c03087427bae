#include "store/offline.hpp"

#include <xxhash.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "store/folder.hpp"
#include "store/journal.hpp"
#include "store/vault.hpp"

namespace store {
namespace {

/// What a table should hold, worked out from the journal alone.
class Replay {
 public:
  void apply(const tables::Change& change, tables::Residency residency) {
    const std::uint64_t key = hash(change.key, 0);
    if (residency != tables::Residency::log) {
      if (const auto old = rows_.find(key); old != rows_.end()) {
        sum_ -= old->second;
        rows_.erase(old);
      }
      if (change.value.empty()) return;
      rows_.emplace(key, hash(change.value, key));
    }
    sum_ += hash(change.value, key);
  }

  /// Of the rows' hashes, so that it does not depend on their order.
  [[nodiscard]] std::uint64_t sum() const { return sum_; }

 private:
  static std::uint64_t hash(std::string_view bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
  }

  boost::unordered_flat_map<std::uint64_t, std::uint64_t> rows_;
  std::uint64_t sum_ = 0;
};

void compare(const tables::AnyTable& table, const Replay& replayed, const tables::Reader& stored,
             tables::Findings& findings) {
  Replay found;
  stored.scan(table.spec().number, {}, tables::Order::ascending, [&](auto key, auto value) {
    table.check(key, value);
    found.apply({.key = key, .value = value}, tables::Residency::log);
    return true;
  });
  findings.expect(found.sum() == replayed.sum(), "table {} in the state differs from the journal",
                  table.spec().name);
}

}  // namespace

bool exists_in(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return exists(journal_in(folder), unreadable);
}

base::Result<Head> verify(const std::filesystem::path& folder, const tables::Catalog& catalog,
                          tables::Findings& findings,
                          base::FunctionRef<void(const tables::Reader&)> check_rows) {
  Head head;
  const auto checked = guarded([&] {
    expect_store_in(folder);
    // The state first: whatever it has is then in the journal, even beside a running server.
    State state(state_in(folder), catalog, lmdb::Access::read);
    StateFile::Snapshot snapshot(state.file());
    const std::uint64_t unstored = state.resume(snapshot.positions());
    std::vector<Replay> replays(ByTable<bool>().size());
    std::uint64_t sorted_bytes = 0;
    const BatchHeader next = read_journal(journal_in(folder), 1, [&](const auto& batch) {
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
    state.overlay(snapshot);
    for (const tables::AnyTable* table : catalog.tables()) {
      compare(*table, std::exchange(replays[table->spec().number], {}), snapshot, findings);
    }
    check_rows(snapshot);
    head = {next.epoch, next.sequence - 1, next.time};
  });
  return checked.map([&] { return head; });
}

base::Result<> copy(const std::filesystem::path& folder, const std::filesystem::path& target) {
  return guarded([&] {
    expect_store_in(folder);
    create_directory(state_in(target).parent_path());
    create_directory(journal_in(target));
    lmdb::Environment(state_in(folder), lmdb::Access::read).copy_to(state_in(target));
    const auto files = journal_files(journal_in(folder));
    for (const auto& [first, file] : files) {
      const bool closed = first != files.rbegin()->first;
      lmdb::Environment(file, closed ? lmdb::Access::read_closed : lmdb::Access::read)
          .copy_to(journal_in(target) / file.filename());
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
