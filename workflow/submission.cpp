#include "workflow/submission.hpp"

namespace workflow {
namespace {

using base::ErrorCode;

constexpr std::chrono::milliseconds between_questions{100};

}  // namespace

base::Result<std::unique_ptr<Submission>> Submission::take_turn(
    JobRunner& runner, base::FunctionRef<bool()> keep_waiting) {
  const auto may_go = [&] {
    return runner.stopping_ || (!runner.submitting_ && runner.unfinished_.empty());
  };
  JobRunner::Lock lock(runner.mutex_);
  while (!runner.changed_.wait_for(lock, between_questions, may_go)) {
    lock.unlock();
    if (!keep_waiting()) return base::fail(ErrorCode::unavailable, "", "another job is running");
    lock.lock();
  }
  if (runner.stopping_) return base::fail(ErrorCode::unavailable, "", "the server is stopping");
  runner.submitting_ = true;
  return std::unique_ptr<Submission>(new Submission(runner));
}

Submission::~Submission() {
  hand_over();
  const JobRunner::Lock lock(runner_.mutex_);
  runner_.submitting_ = runner_.keeps_made_ = false;
  runner_.made_ = std::vector<Made>();
  runner_.changed_.notify_all();
}

/// The runner tells from the job's status whether to apply it or discard it.
void Submission::hand_over() {
  if (!job_ || std::exchange(handed_over_, true)) return;
  pipeline_.drain();
  const JobRunner::Lock lock(runner_.mutex_);
  runner_.unfinished_.push_back(job_);
  runner_.changed_.notify_all();
}

base::Result<JobId> Submission::begin(std::string_view kind, base::TenantId tenant, Keep keep) {
  base::invariant(!job_, "a submission makes one job");
  Job job{.kind = std::string(kind), .tenant = tenant, .status = JobStatus::staging};
  const auto begun = runner_.store_.run([&](tables::Step& step) {
    job.id = step.next_id(runner_.tables_.jobs);
    job.created = step.now();
    step.put(runner_.tables_.jobs, job);
  });
  if (!begun) return base::fail(begun);
  const JobRunner::Lock lock(runner_.mutex_);
  runner_.keeps_made_ = keep == Keep::made;
  runner_.rows_done_ = 0;
  return job_ = job.id;
}

base::Result<> Submission::add(std::string_view row) {
  base::invariant(job_ && !handed_over_, "rows are added between begin and commit");
  if (row.size() > Slice::max_staged_bytes) {
    return base::fail(ErrorCode::limit_exceeded, "", "a row is too large for a job");
  }
  if (rows_in_chunk_ == Slice::max_rows || chunk_.size() + row.size() > Slice::max_staged_bytes) {
    stage_chunk();
  }
  chunk_.put_number(row.size());
  chunk_.put_bytes(row);
  ++rows_in_chunk_;
  return store::to_result(pipeline_.fate());
}

void Submission::stage_chunk() {
  if (rows_in_chunk_ == 0) return;
  JobChunk chunk{{job_, chunks_++}};
  chunk.sealed = runner_.sealing_.seal(chunk.id.context(), chunk_.view());
  chunk_.truncate(0);
  pipeline_.push([&tables = runner_.tables_, chunk = std::move(chunk),
                  rows = std::exchange(rows_in_chunk_, 0)](tables::Step& step) {
    Job job = tables.jobs.at(chunk.id.job);
    if (job.chunks != chunk.id.index) return;
    ++job.chunks;
    job.rows += rows;
    step.put(tables.chunks, chunk);
    step.put(tables.jobs, job);
  });
}

base::Result<> Submission::commit(store::Decide with_it) {
  base::invariant(job_ && !handed_over_, "a job is committed once, after it has begun");
  stage_chunk();
  pipeline_.drain();
  pipeline_.push(
      [&tables = runner_.tables_, id = job_, with_it = std::move(with_it)](tables::Step& step) {
        if (with_it) with_it(step);
        Job job = tables.jobs.at(id);
        job.status = job.chunks > 0 ? JobStatus::running : JobStatus::done;
        if (job.chunks == 0) job.ended = step.now();
        step.put(tables.jobs, job);
      });
  hand_over();
  return store::to_result(pipeline_.fate());
}

base::Result<Finished> Submission::follow(
    base::FunctionRef<bool(std::uint64_t rows_done, bool paused)> keep_following) {
  const auto goes_on = [] {
    return base::fail(ErrorCode::unavailable, "",
                      "the job has not ended yet; it goes on by itself, also after a restart");
  };
  JobRunner::Lock lock(runner_.mutex_);
  const auto has_news = [&] { return runner_.stopping_ || runner_.unfinished_.empty(); };
  while (!runner_.changed_.wait_for(lock, between_questions, has_news)) {
    const std::uint64_t rows_done = runner_.rows_done_;
    const bool paused = runner_.paused_;
    lock.unlock();
    if (!keep_following(rows_done, paused)) return goes_on();
    lock.lock();
  }
  if (!runner_.unfinished_.empty()) return goes_on();
  std::vector<Made> made = std::exchange(runner_.made_, {});
  lock.unlock();
  auto job = runner_.read_job(job_);
  if (!job) return base::fail(job);
  return Finished{*std::move(job), std::move(made)};
}

}  // namespace workflow
