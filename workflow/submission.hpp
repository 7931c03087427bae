#pragma once

#include "workflow/job_runner.hpp"

namespace workflow {

struct Finished {
  Job job;
  std::vector<Made> made;  ///< For each row that was reached, in order, if the job keeps that.
};

/// Keeping what each row made takes memory that grows with the job.
enum class Keep { made, nothing };

/// The turn to make a job. While it exists no other job runs or begins, so no job can make untrue
/// what its owner has checked. One thread may use it, and not one of the store's.
///
/// Call `begin`, `add` for each row, `commit` and `follow`. Destroying it before `commit` discards
/// what was staged; after that, the job goes on.
class Submission {
 public:
  /// Waits for the turn, and meanwhile asks `keep_waiting` several times a second.
  [[nodiscard]] static base::Result<std::unique_ptr<Submission>> take_turn(
      JobRunner& runner, base::FunctionRef<bool()> keep_waiting);
  ~Submission();

  [[nodiscard]] base::Result<JobId> begin(std::string_view kind, base::TenantId tenant,
                                          Keep keep = Keep::made);
  /// A row is at most Slice::max_staged_bytes.
  [[nodiscard]] base::Result<> add(std::string_view row);
  /// `with_it` runs in the step that commits the job.
  [[nodiscard]] base::Result<> commit(store::Decide with_it = {});

  /// Waits for the job's end, and meanwhile asks `keep_following` several times a second. It fails
  /// if that says no or the runner stops.
  [[nodiscard]] base::Result<Finished> follow(
      base::FunctionRef<bool(std::uint64_t rows_done, bool paused)> keep_following);

 private:
  explicit Submission(JobRunner& runner) : runner_(runner), pipeline_(runner.store_) {}

  void stage_chunk();
  void hand_over();

  JobRunner& runner_;
  Pipeline pipeline_;
  JobId job_;
  bool handed_over_ = false;
  tables::Buffer chunk_;
  std::size_t rows_in_chunk_ = 0;
  std::uint64_t chunks_ = 0;
};

}  // namespace workflow
