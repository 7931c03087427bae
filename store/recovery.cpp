#include "store/recovery.hpp"

#include <future>

#include "base/log.hpp"
#include "store/archive.hpp"
#include "store/folder.hpp"

namespace store {
namespace {

/// Sorts and writes each stretch of batches on another thread, while the next is read and hashed.
class Replayer {
 public:
  Replayer(std::filesystem::path journal, State& state,
           base::FunctionRef<bool(Group)> is_far_behind)
      : journal_(std::move(journal)), state_(state), is_far_behind_(is_far_behind) {}

  void take(const std::shared_ptr<const Batch>& batch) {
    stretch_.push_back(batch);
    stretch_bytes_ += batch->bytes().size();
    if (stretch_bytes_ < 2 * log_checkpoint_bytes) return;
    hand_over();
    writing_ = std::async(std::launch::async, [this] {
      sort();
      write();
    });
  }

  /// Afterwards the state has every batch that was taken.
  void finish() {
    hand_over();
    sort();
  }

 private:
  void hand_over() {
    if (writing_.valid()) writing_.get();
    for (auto& batch : std::exchange(stretch_, {})) state_.follow(std::move(batch), 0);
    stretch_bytes_ = 0;
  }

  void sort() {
    try {
      state_.sort();
    } catch (const tables::Damaged& damage) {
      // Or else it would be blamed on the batch that is being read by now.
      throw_damaged(journal_, damage.what());
    }
  }

  void write() {
    // Only a rebuild has enough to replay for this to write any but the logs.
    for (const Group group : groups) {
      if (group == Group::log || is_far_behind_(group)) state_.checkpoint(group);
    }
    state_.merge_runs();
  }

  std::filesystem::path journal_;
  State& state_;
  base::FunctionRef<bool(Group)> is_far_behind_;
  std::vector<std::shared_ptr<const Batch>> stretch_;
  std::size_t stretch_bytes_ = 0;
  std::future<void> writing_;  ///< Last, so that it is waited for before the rest is destroyed.
};

/// On two threads, since a few large tables take nearly all of the time. Tables share nothing.
void open_tables(State& state, const tables::Catalog& catalog) {
  const std::vector<tables::AnyTable*>& all = catalog.tables();
  std::atomic<std::size_t> taken = 0;
  const auto open_the_rest = [&](const tables::Reader& stored) {
    try {
      for (std::size_t next = taken++; next < all.size(); next = taken++) all[next]->open(stored);
    } catch (...) {
      taken = all.size();  // So that the error need not wait for the other thread to open them all.
      throw;
    }
  };
  const auto snapshot = state.snapshot();
  auto helper = std::async(std::launch::async, [&] { open_the_rest(*state.snapshot()); });
  open_the_rest(*snapshot);
  helper.get();
}

}  // namespace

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
  Replayer replayer(journal_in(folder), state, is_far_behind);
  const BatchHeader next = read_journal(files, journal_in(folder), first,
                                        [&](const auto& batch) { replayer.take(batch); });
  replayer.finish();
  expect_journal_to_reach(stored, next, folder);
  open_tables(state, catalog);
  return next;
}

}  // namespace store
