#include "workflow/oversize.hpp"

#include "workflow/pipeline.hpp"

namespace workflow {
namespace {

JobChunk chunk_with(const JobChunk::Key& id, std::span<const std::string_view> rows,
                    const Sealing& sealing) {
  tables::Buffer clear;
  for (const std::string_view row : rows) {
    clear.put_number(row.size());
    clear.put_bytes(row);
  }
  return {id, sealing.seal(id.context(), clear.view())};
}

/// Turns the cursor back to a chunk that was applied only in part.
void put_back(JobTables& tables, const JobChunk& rest, tables::Step& step) {
  Job job = tables.jobs.at(rest.id.job);
  job.next_chunk = rest.id.index;
  job.status = JobStatus::running;
  job.ended = {};
  step.put(tables.jobs, job);
  step.put(tables.chunks, rest);
}

AppliedPart apply_before(const JobChunk& rest, Slice& slice, std::size_t rows, store::Store& store,
                         JobTables& tables) {
  AppliedPart part;
  Pipeline pipeline(store);
  pipeline.push([&](tables::Step& step) {
    part.made = apply_chunk(tables, rest.id, slice, rows, step);
    if (!part.made.empty()) put_back(tables, rest, step);
  });
  part.fate = pipeline.drain();
  if (part.fate != store::Fate::durable) part.made.clear();
  return part;
}

}  // namespace

std::vector<std::string_view> rows_of(std::string_view chunk) {
  std::vector<std::string_view> rows;
  for (tables::Source in(chunk); !in.rest().empty();) rows.push_back(in.take_part());
  return rows;
}

base::Result<AppliedPart> apply_part(store::Store& store, JobTables& tables, const Sealing& sealing,
                                     const JobKind& kind, JobId job) {
  JobChunk chunk;
  const auto read = store.read([&](const tables::Reader& stored) {
    chunk = stored.at<JobChunk>({job, stored.at<Job>(job).next_chunk});
  });
  // The fault is the store's, and must not end the job for good.
  if (!read) return AppliedPart{store::Fate::stopped};
  const auto clear = sealing.unseal(chunk.id.context(), chunk.sealed);
  if (!clear) return base::fail(clear);
  // These bytes have been decoded once already, so nothing throws.
  const auto all = rows_of(*clear);
  const std::span<const std::string_view> rows(all);
  AppliedPart part{store::Fate::too_large};
  for (std::size_t count = rows.size() / 2; count > 0 && part.fate == store::Fate::too_large;
       count /= 2) {
    part = apply_before(chunk_with(chunk.id, rows.subspan(count), sealing),
                        *kind.prepare(rows.first(count)), count, store, tables);
  }
  return part;
}

}  // namespace workflow
