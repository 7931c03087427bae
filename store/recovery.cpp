#include "store/recovery.hpp"

#include "base/log.hpp"
#include "store/archive.hpp"
#include "store/folder.hpp"

namespace store {

BatchHeader recover(const std::filesystem::path& folder, State& state,
                    const tables::Catalog& catalog, base::FunctionRef<bool(Group)> is_far_behind) {
  const Positions stored = StateFile::Snapshot(state.file()).positions();
  // Nothing may be derived from a batch that a crash left in the page cache alone.
  const auto files = journal_files(journal_in(folder));
  if (!files.empty()) settle_records(files.rbegin()->second);

  const std::uint64_t first = state.resume(stored);
  expect_not_archived(folder, files, first);
  if (stored.latest() == 0 && files.size() > 1) {
    base::log::info("rebuilding the state from {} journal files", files.size());
  }
  const BatchHeader next = read_journal(files, journal_in(folder), first, [&](const auto& batch) {
    state.follow(batch, 0);
    if (state.backlog(Group::log).journal_bytes < 2 * log_checkpoint_bytes) return;
    // Only a rebuild has enough to replay for this to write any but the logs.
    for (const Group group : groups) {
      if (group == Group::log || is_far_behind(group)) state.checkpoint(group);
    }
    state.merge_runs();
  });
  expect_journal_to_reach(stored, next, folder);
  const auto snapshot = state.snapshot();
  for (tables::AnyTable* table : catalog.tables()) table->open(*snapshot);
  return next;
}

}  // namespace store
