#include "workflow/job.hpp"

#include <map>

template <>
void tables::CachedTable<workflow::JobChunk>::end_turn(Buffer& /*changes*/,
                                                       const Horizon& horizon) {
  constexpr std::size_t chunks_to_keep = 256;
  Horizon nearer = horizon;
  nearer.rows_to_keep = std::min(horizon.rows_to_keep, chunks_to_keep);
  cache().trim(nearer);
}

namespace workflow {

std::string_view name_of(JobStatus status) {
  switch (status) {
    case JobStatus::staging: return "staging";
    case JobStatus::running: return "running";
    case JobStatus::done: return "done";
    case JobStatus::discarded: return "discarded";
    case JobStatus::failed: return "failed";
  }
  return "unknown";
}

std::string JobChunk::Key::context() const {
  return fmt::format("chunk {} of job {}", index, job.number);
}

void verify_jobs(const tables::Reader& stored, tables::Findings& findings) {
  std::map<JobId, std::uint64_t> chunks;
  stored.all<JobChunk>([&](const JobChunk& chunk) {
    const auto job = stored.find<Job>(chunk.id.job);
    const bool awaited = job && chunk.id.index >= job->next_chunk && chunk.id.index < job->chunks;
    findings.expect(awaited, "{} is left over", chunk.id.context());
    if (awaited) ++chunks[chunk.id.job];
  });
  stored.all<Job>([&](const Job& job) {
    findings.expect(chunks[job.id] == job.chunks - job.next_chunk, "job {} lacks a chunk",
                    job.id.number);
    findings.expect(job.status != JobStatus::done || job.rows_done == job.rows,
                    "job {} ended after {} of its {} rows", job.id.number, job.rows_done, job.rows);
  });
}

}  // namespace workflow
