#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "store/store.hpp"
#include "workflow/pipeline.hpp"
#include "workflow/slice.hpp"

namespace workflow {

/// Takes staged jobs to their end, one at a time, on a thread of its own. New ones come through a
/// Submission. Each slice commits with its cursor, so a row is applied once whenever the process
/// dies. While the disk is full it pauses.
class JobRunner {
 public:
  /// Resumes the jobs that were running, and discards those that were being staged. The store and
  /// the tables must outlive it.
  [[nodiscard]] static base::Result<std::unique_ptr<JobRunner>> start(store::Store& store,
                                                                      JobTables& tables,
                                                                      Sealing sealing,
                                                                      std::vector<JobKind> kinds);
  ~JobRunner();

  /// Waits only for the slices in flight. Call it before the store's.
  void stop();

 private:
  friend class Submission;
  using Lock = std::unique_lock<std::mutex>;

  JobRunner(store::Store& store, JobTables& tables, Sealing sealing, std::vector<JobKind> kinds,
            std::deque<JobId> unfinished);

  void work();
  [[nodiscard]] store::Fate advance(const Job& job);
  [[nodiscard]] store::Fate apply(const Job& job);
  [[nodiscard]] base::Result<> push_chunks(const Job& job, Pipeline& pipeline);
  [[nodiscard]] base::Result<> push_chunk(const JobKind& kind, const JobChunk& chunk,
                                          Pipeline& pipeline);
  [[nodiscard]] store::Fate give_up(JobId id, const base::Error& cause);
  [[nodiscard]] base::Result<Job> read_job(JobId id) const;

  store::Store& store_;
  JobTables& tables_;
  Sealing sealing_;
  std::vector<JobKind> kinds_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> stopping_ = false;
  std::deque<JobId> unfinished_;
  bool submitting_ = false;  ///< A Submission exists.
  bool paused_ = false;
  bool keeps_made_ = false;
  std::uint64_t rows_done_ = 0;  ///< By that submission's job so far, as is the next.
  std::vector<Made> made_;

  std::once_flag stopped_;
  std::thread thread_;
};

}  // namespace workflow
