#pragma once

#include <atomic>
#include <mutex>

#include "store/state_file.hpp"

namespace store {

/// Tables of each residency are checkpointed together, and at their own pace.
using Group = tables::Residency;
inline constexpr std::array groups{Group::resident, Group::cached, Group::log};

/// The tables as of the last durable batch: the state file, and in memory the changes that it
/// lacks. Everything here throws Failure.
class State {
 public:
  /// Since a group's last checkpoint.
  struct Backlog {
    std::uint64_t journal_bytes = 0;  ///< What a restart would read.
    std::uint64_t own_bytes = 0;      ///< Of those, the group's changes that are sorted.
  };

  State(const std::filesystem::path& file, const tables::Catalog& catalog, lmdb::Access access);

  /// Starts from `stored`, the file's positions. Then `follow` each batch from the number returned.
  [[nodiscard]] std::uint64_t resume(const Positions& stored);

  // Any thread may call these.

  /// Takes the next durable batch, which ends with `turn`. It is quick.
  void follow(std::shared_ptr<const Batch> batch, tables::Turn turn);
  /// Sorts the followed batches now, so that the next snapshot or checkpoint need not.
  void sort();
  /// With every batch followed so far.
  [[nodiscard]] std::unique_ptr<StateFile::Snapshot> snapshot();
  /// Perhaps without the latest batches, and so quicker. It has all that the last `snapshot` had,
  /// and all that `stored_turn` covers: every row that the writer's memory may lack.
  [[nodiscard]] std::unique_ptr<StateFile::Snapshot> checkpointed();
  /// Lays the followed batches over a snapshot from before any of them.
  void overlay(StateFile::Snapshot& snapshot);
  [[nodiscard]] const StateFile& file() const { return file_; }
  [[nodiscard]] Backlog backlog(Group group) const;
  [[nodiscard]] tables::Turn stored_turn(Group group) const { return of(group).stored_turn; }
  [[nodiscard]] std::uint64_t stored_sequence() const { return stored_sequence_; }

  // Only one thread may call these.

  /// Starts a checkpoint of all that has been followed, unless the group has one under way.
  void begin_checkpoint(Group group);
  [[nodiscard]] bool is_checkpointing(Group group) const { return of(group).under_way.has_value(); }
  /// Commits one slice of it. The last one moves the group's position.
  void write_slice(Group group);
  /// All of the above, to the end.
  void checkpoint(Group group);
  /// Keeps the runs few.
  void merge_runs();

 private:
  struct Mark {
    Position position;
    tables::Turn turn = 0;
    std::uint64_t journal_bytes = 0;
  };

  struct Checkpoint {
    Mark target;
    std::uint64_t own_bytes = 0;
    std::vector<std::pair<tables::TableNumber, Runs>> tables;
    std::size_t tables_written = 0;
    std::optional<Merge> changes;
  };

  struct Progress {
    std::optional<Checkpoint> under_way;
    std::atomic<tables::Turn> stored_turn = 0;
    std::atomic<std::uint64_t> stored_journal_bytes = 0;
    std::atomic<std::uint64_t> own_bytes = 0;
  };

  [[nodiscard]] Progress& of(Group group) { return progress_[static_cast<std::size_t>(group)]; }
  [[nodiscard]] const Progress& of(Group group) const {
    return progress_[static_cast<std::size_t>(group)];
  }
  void split_by_table(const Batch& batch);
  void sort_followed();
  void finish_checkpoint(Group group, const Checkpoint& done);

  StateFile file_;
  Positions resumed_from_;
  Positions stored_;
  std::array<Progress, groups.size()> progress_;
  ByTable<std::size_t> runs_in_checkpoint_{};
  std::atomic<std::uint64_t> stored_sequence_ = 0;
  std::atomic<std::uint64_t> journal_bytes_ = 0;

  std::mutex followed_mutex_;  // Apart from the other, so that the journal never waits for a sort.
  std::vector<std::pair<std::shared_ptr<const Batch>, tables::Turn>> followed_;

  std::mutex runs_mutex_;
  ByTable<Runs> runs_;
  Mark sorted_;
  ByTable<std::vector<std::string_view>> unsorted_;
};

}  // namespace store
