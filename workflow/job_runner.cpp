#include "workflow/job_runner.hpp"

#include <pthread.h>

#include "base/log.hpp"
#include "workflow/oversize.hpp"

namespace workflow {
namespace {

using namespace std::chrono_literals;
using store::Fate;

constexpr std::uint64_t chunks_read_together = 64;
constexpr auto full_disk_pause = 200ms;

Fate run_alone(store::Store& store, store::Decide decide) {
  Pipeline pipeline(store);
  pipeline.push(std::move(decide));
  return pipeline.drain();
}

}  // namespace

base::Result<std::unique_ptr<JobRunner>> JobRunner::start(store::Store& store, JobTables& tables,
                                                          Sealing sealing,
                                                          std::vector<JobKind> kinds) {
  std::deque<JobId> unfinished;
  const auto read = store.read([&](const tables::Reader& stored) {
    stored.all<Job>([&](const Job& job) {
      if (!job.is_over()) unfinished.push_back(job.id);
      if (job.status != JobStatus::running) return;
      base::log::info("resuming a job, {}, after {} of {} rows", job.kind, job.rows_done, job.rows);
    });
  });
  if (!read) return base::fail(read);
  return std::unique_ptr<JobRunner>(
      new JobRunner(store, tables, std::move(sealing), std::move(kinds), std::move(unfinished)));
}

JobRunner::JobRunner(store::Store& store, JobTables& tables, Sealing sealing,
                     std::vector<JobKind> kinds, std::deque<JobId> unfinished)
    : store_(store),
      tables_(tables),
      sealing_(std::move(sealing)),
      kinds_(std::move(kinds)),
      unfinished_(std::move(unfinished)),
      thread_(&JobRunner::work, this) {}

JobRunner::~JobRunner() { stop(); }

void JobRunner::stop() {
  std::call_once(stopped_, [&] {
    {
      const Lock lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
  });
}

base::Result<Job> JobRunner::read_job(JobId id) const {
  Job job;
  return store_.read([&](const tables::Reader& stored) { job = stored.at<Job>(id); }).map([&] {
    return job;
  });
}

void JobRunner::work() {
  pthread_setname_np(pthread_self(), "jobs");
  for (Lock lock(mutex_);;) {
    changed_.wait(lock, [&] { return stopping_ || !unfinished_.empty(); });
    if (stopping_) return;
    const JobId id = unfinished_.front();
    lock.unlock();
    const auto job = read_job(id);
    if (!job) base::log::error("jobs wait for the next start: {}", job.error().text());
    const bool over = job && job->is_over();
    const Fate fate = !job ? Fate::stopped : over ? Fate::durable : advance(*job);
    lock.lock();
    if (over) unfinished_.pop_front();
    if (fate == Fate::stopped) stopping_ = true;
    paused_ = fate == Fate::disk_full;
    changed_.notify_all();
    if (paused_) changed_.wait_for(lock, full_disk_pause, [&] { return stopping_.load(); });
  }
}

Fate JobRunner::advance(const Job& job) {
  if (job.status == JobStatus::running) return apply(job);
  return run_alone(store_, [&](tables::Step& step) { erase_chunks(tables_, job.id, step); });
}

Fate JobRunner::apply(const Job& job) {
  Pipeline pipeline(store_);
  const auto pushed = push_chunks(job, pipeline);
  const Fate fate = pipeline.drain();
  if (fate == Fate::durable && !pushed) return give_up(job.id, pushed.error());
  if (fate != Fate::too_large) return fate;
  const JobKind& kind = *std::ranges::find(kinds_, job.kind, &JobKind::name);
  const auto part = apply_part(store_, tables_, sealing_, kind, job.id);
  if (!part) return give_up(job.id, part.error());
  if (part->fate == Fate::too_large) return give_up(job.id, store::to_result(fate).error());
  const Lock lock(mutex_);
  rows_done_ += part->made.size();
  if (keeps_made_) made_.insert(made_.end(), part->made.begin(), part->made.end());
  return part->fate;
}

base::Result<> JobRunner::push_chunks(const Job& job, Pipeline& pipeline) {
  const auto kind = std::ranges::find(kinds_, job.kind, &JobKind::name);
  if (kind == kinds_.end()) {
    return base::fail(base::ErrorCode::invalid_value, "", "this release has no such kind of job");
  }
  for (std::uint64_t next = job.next_chunk; next < job.chunks;) {
    std::vector<JobChunk> chunks;
    const std::uint64_t end = std::min(job.chunks, next + chunks_read_together);
    const auto read = store_.read([&](const tables::Reader& stored) {
      for (; next < end; ++next) chunks.push_back(stored.at<JobChunk>({job.id, next}));
    });
    if (!read) return {};  // The fault is the store's, and must not end the job for good.
    for (const JobChunk& chunk : chunks) {
      if (stopping_ || pipeline.fate() != Fate::durable) return {};
      if (auto pushed = push_chunk(*kind, chunk, pipeline); !pushed) return pushed;
    }
  }
  return {};
}

base::Result<> JobRunner::push_chunk(const JobKind& kind, const JobChunk& chunk,
                                     Pipeline& pipeline) {
  struct Prepared {
    std::unique_ptr<Slice> slice;
    std::size_t rows = 0;
    std::vector<Made> made;
  };
  const auto prepared = std::make_shared<Prepared>();
  try {
    const auto clear = sealing_.unseal(chunk.id.context(), chunk.sealed);
    if (!clear) return base::fail(clear);
    const auto rows = rows_of(*clear);
    *prepared = {kind.prepare(rows), rows.size()};
  } catch (const tables::Damaged& damage) {
    return base::fail(base::ErrorCode::damaged, chunk.id.context(), damage.what());
  }
  // Outside the job's lane, so that its rows are read while the slices before it are decided.
  store_.submit(
      [prepared, is_asked = false](tables::Step& step) mutable {
        if (!std::exchange(is_asked, true)) prepared->slice->load(step);
      },
      [](Fate /*fate*/) {}, store::Priority::background);
  pipeline.push(
      [this, prepared, key = chunk.id](tables::Step& step) {
        prepared->made = apply_chunk(tables_, key, *prepared->slice, prepared->rows, step);
      },
      [this, prepared] {
        const Lock lock(mutex_);
        if (prepared->made.empty()) return;
        paused_ = false;
        rows_done_ += prepared->made.size();
        if (keeps_made_) made_.insert(made_.end(), prepared->made.begin(), prepared->made.end());
      });
  return {};
}

Fate JobRunner::give_up(JobId id, const base::Error& cause) {
  const Fate fate =
      run_alone(store_, [&](tables::Step& step) { fail_job(tables_, id, cause, step); });
  if (fate == Fate::durable) base::log::error("a job has failed: {}", cause.text());
  return fate;
}

}  // namespace workflow
