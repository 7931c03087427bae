#include "store/archive.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "base/text.hpp"
#include "store/draft.hpp"
#include "store/folder.hpp"

namespace store {
namespace {

namespace fs = std::filesystem;

fs::path archive_mark_in(const fs::path& folder) { return journal_in(folder) / "archived"; }

base::Descriptor lock_journal(const fs::path& folder, int how) {
  base::Descriptor lock(::open(journal_in(folder).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock) or_throw(base::file_error(journal_in(folder), "open it"));
  if (::flock(lock.get(), how) == 0) return lock;
  if (errno != EWOULDBLOCK) or_throw(base::file_error(journal_in(folder), "lock it"));
  throw Failure{{base::ErrorCode::conflict, folder.string(),
                 "a backup, a check or another archiving is reading the journal; try again later"}};
}

void write_archive_mark(const fs::path& folder, std::uint64_t last_batch) {
  write_whole(archive_mark_in(folder), [&](const fs::path& draft) {
    or_throw(base::create_private_file(draft, fmt::format("{}\n", last_batch)));
  });
}

/// The first batch that a start may read, even after a power cut.
std::uint64_t first_needed(const fs::path& folder, const tables::Catalog& catalog) {
  const StateFile state(state_in(folder), catalog, lmdb::Access::read);
  const std::uint64_t first = StateFile::Snapshot(state).positions().earliest();
  or_throw(base::sync_path(state_in(folder)));  // Its last commit need not have been synced.
  return first;
}

/// A file's batches. Each has the hash of the one before, so the last hash stands for them all.
struct Stretch {
  Sha256 before{};
  std::uint64_t end = 0;  ///< The number after its last.
  Sha256 last{};

  friend bool operator==(const Stretch&, const Stretch&) = default;
};

Stretch read_stretch(std::uint64_t first, const fs::path& file) {
  Stretch stretch;
  const BatchHeader next = read_journal_file(first, file, [&](const auto& batch) {
    if (batch->header().sequence == first) stretch.before = batch->header().previous;
  });
  return {stretch.before, next.sequence, next.previous};
}

[[noreturn]] void refuse_target(const fs::path& place, std::string_view why) {
  throw Failure{
      {base::ErrorCode::conflict, place.string(), fmt::format("{}; nothing was moved", why)}};
}

/// It may have what leads up to these files, and copies of some from a run that was cut short.
void expect_same_history(const fs::path& target,
                         const std::map<std::uint64_t, Stretch>& stretches) {
  const JournalFiles there = journal_files(target);
  const auto& [first, stretch] = *stretches.begin();
  auto other = there.lower_bound(first);
  if (other != there.begin()) {
    const auto& [start, earlier] = *std::prev(other);
    if (read_stretch(start, earlier).last != stretch.before)
      refuse_target(earlier, "this journal does not follow from it, so use a new folder");
  }
  for (; other != there.end(); ++other) {
    const auto& [start, file] = *other;
    const auto own = stretches.find(start);
    if (own == stretches.end() || is_symlink(file) || read_stretch(start, file) != own->second) {
      refuse_target(file, "it is no copy of a file of this journal, so use a new folder");
    }
  }
}

/// It checks them, so that archiving cannot hide damage or a lost file.
std::map<std::uint64_t, Stretch> old_stretches(const fs::path& folder, const JournalFiles& files,
                                               std::uint64_t needed) {
  std::map<std::uint64_t, Stretch> stretches;
  // Two files stay, because a crash can leave the last one empty.
  for (auto file = files.begin(); stretches.size() + 2 < files.size(); ++file) {
    if (std::next(file)->first > needed) break;
    stretches[file->first].end = std::next(file)->first;
  }
  if (stretches.empty()) return stretches;
  read_journal(files, journal_in(folder), first_kept(folder, files), [&](const auto& batch) {
    const BatchHeader& header = batch->header();
    auto& [first, stretch] = *std::prev(stretches.upper_bound(header.sequence));
    if (header.sequence == first) stretch.before = header.previous;
    if (header.sequence < stretch.end) stretch.last = batch->hash();
  });
  return stretches;
}

Archived move_files(const fs::path& folder, const fs::path& target,
                    const tables::Catalog& catalog) {
  expect_no_backup(folder);
  if (is_in_a_store(target)) refuse_target(target, "this is inside a data folder or a backup");
  const base::Descriptor lock = lock_journal(folder, LOCK_EX | LOCK_NB);
  const std::uint64_t needed = first_needed(folder, catalog);
  const JournalFiles files = journal_files(journal_in(folder));
  const auto stretches = old_stretches(folder, files, needed);
  if (stretches.empty()) return {};

  if (create_directories(target)) permissions(target, fs::perms::owner_all);
  expect_same_history(target, stretches);
  Archived moved{.files = stretches.size(), .last_batch = stretches.rbegin()->second.end - 1};
  for (const auto& [first, stretch] : stretches) {
    const fs::path& original = files.at(first);
    const fs::path copy = target / original.filename();
    if (!exists(copy))
      write_whole(copy, [&](const fs::path& draft) { copy_records(original, draft); });
    if (read_stretch(first, copy) != stretch) refuse_target(copy, "it differs from its original");
    or_throw(base::sync_path(copy));
    moved.bytes += file_size(copy);
  }
  for (const fs::path& made : {target, canonical(target).parent_path()})
    or_throw(base::sync_path(made));

  write_archive_mark(folder, std::max(moved.last_batch, archived_through(folder)));
  for (const auto& [first, stretch] : stretches) remove(files.at(first));
  or_throw(base::sync_path(journal_in(folder)));
  return moved;
}

}  // namespace

base::Result<Archived> archive(const fs::path& folder, const fs::path& target,
                               const tables::Catalog& catalog) {
  Archived moved;
  const auto done = guarded([&] {
    expect_store_in(folder);
    moved = move_files(folder, target, catalog);
  });
  return done.map([&] { return moved; });
}

std::uint64_t archived_through(const fs::path& folder) {
  const fs::path mark = archive_mark_in(folder);
  if (!exists(mark)) return 0;
  const auto text = base::read_file(mark, 32);
  if (!text) throw Failure{text.error()};
  const auto last_batch = base::parse_digits(base::trim(*text));
  if (!last_batch) throw_damaged(mark, "it should hold the number of the last archived batch");
  return *last_batch;
}

std::uint64_t first_kept(const fs::path& folder, const JournalFiles& files) {
  return std::min(files.begin()->first, archived_through(folder) + 1);
}

void expect_not_archived(const fs::path& folder, const JournalFiles& files, std::uint64_t first) {
  if (files.empty() || first >= first_kept(folder, files)) return;
  throw Failure{{base::ErrorCode::not_found, journal_in(folder).string(),
                 fmt::format("the state needs batches from {} on, and those have been archived; "
                             "copy the archive's files back into this folder",
                             first)}};
}

void copy_archive_mark(const fs::path& folder, const fs::path& target) {
  if (const std::uint64_t last = archived_through(folder)) write_archive_mark(target, last);
}

base::Descriptor pin_journal(const fs::path& folder) { return lock_journal(folder, LOCK_SH); }

JournalFiles files_with_archives(const fs::path& folder, std::span<const fs::path> archives) {
  JournalFiles all;
  const auto take_over = [&](const fs::path& source) {
    JournalFiles files = journal_files(source);
    if (files.empty()) {
      throw Failure{{base::ErrorCode::not_found, source.string(), "it has no journal files"}};
    }
    all.erase(all.lower_bound(files.begin()->first), all.end());
    all.merge(files);
  };
  std::ranges::for_each(archives, take_over);
  take_over(journal_in(folder));
  return all;
}

}  // namespace store
