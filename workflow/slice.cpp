#include "workflow/slice.hpp"

#include <map>

namespace workflow {
namespace {

constexpr std::uint64_t chunks_erased_together = 64;

using Refused = std::map<std::size_t, RefusedRow>;

/// False if a row was refused after it had changed something.
bool apply_rows(Slice& slice, std::vector<Made>& made, Refused& refused, tables::Step& step) {
  slice.begin(step);
  for (std::size_t row = 0; row < made.size(); ++row) {
    if (refused.contains(row)) continue;
    const std::size_t bytes_before = step.bytes();
    auto applied = slice.apply(row, step);
    made[row] = applied.value_or(Made{});
    if (applied) continue;
    refused.emplace(row, std::move(applied.error()));
    if (step.bytes() != bytes_before) return false;
  }
  return true;
}

}  // namespace

std::vector<Made> apply_chunk(JobTables& tables, const JobChunk::Key& chunk, Slice& slice,
                              std::size_t rows, tables::Step& step) {
  Job job = tables.jobs.at(chunk.job);
  if (job.status != JobStatus::running || job.next_chunk != chunk.index) return {};
  slice.load(step);
  std::vector<Made> made(rows);
  Refused refused;
  while (!apply_rows(slice, made, refused, step)) step.undo();
  if (const auto finished = slice.finish(step); !finished) {
    step.undo();
    fail_job(tables, job.id, finished.error(), step);
    return {};
  }

  job.rows_done += rows;
  job.rows_refused += refused.size();
  for (auto& [row, refusal] : refused) {
    if (job.refusals.size() < Job::max_refusals) job.refusals.push_back(std::move(refusal));
  }
  if (++job.next_chunk == job.chunks) {
    job.status = JobStatus::done;
    job.ended = step.now();
  }
  step.erase(tables.chunks, chunk);
  step.put(tables.jobs, job);
  return made;
}

void fail_job(JobTables& tables, JobId id, const base::Error& cause, tables::Step& step) {
  Job job = tables.jobs.at(id);
  job.status = JobStatus::failed;
  job.failure = cause.text();
  job.ended = step.now();
  step.put(tables.jobs, job);
}

void erase_chunks(JobTables& tables, JobId id, tables::Step& step) {
  Job job = tables.jobs.at(id);
  if (job.status == JobStatus::running) return;
  if (job.status == JobStatus::staging) {
    job.status = JobStatus::discarded;
    job.ended = step.now();
  }
  const std::uint64_t end = std::min(job.chunks, job.next_chunk + chunks_erased_together);
  for (; job.next_chunk < end; ++job.next_chunk) step.erase(tables.chunks, {id, job.next_chunk});
  step.put(tables.jobs, job);
}

}  // namespace workflow
