#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"
#include "tables/findings.hpp"
#include "tables/table.hpp"

namespace workflow {

struct JobTag {
  static constexpr std::string_view prefix = "job";
};
using JobId = base::Id<JobTag>;

/// The numbers are stored.
enum class JobStatus : std::uint8_t {
  staging = 0,
  running = 1,  ///< Staged whole. It will reach its end, whatever is restarted.
  done = 2,
  discarded = 3,  ///< Its staging was cut short, so no row was applied.
  failed = 4,     ///< The rows before its cursor were applied, and the rest never will be.
};
[[nodiscard]] std::string_view name_of(JobStatus status);

/// A row that could not be applied, and changed nothing. It never quotes the input.
struct RefusedRow {
  std::uint64_t line = 0;  ///< Its place in the input, from 1.
  std::string column;
  std::string cause;

  static auto fields(auto& self) { return std::tie(self.line, self.column, self.cause); }
};

struct Job {
  static constexpr tables::Spec spec{13, "jobs"};
  static constexpr std::size_t max_refusals = 100;

  JobId id;
  std::string kind;
  base::TenantId tenant;  ///< None if the platform's staff began it.
  JobStatus status{};
  std::uint64_t chunks = 0;
  std::uint64_t next_chunk = 0;  ///< The cursor. Chunks before it are erased.
  std::uint64_t rows = 0;
  std::uint64_t rows_done = 0;  ///< Applied or refused.
  std::uint64_t rows_refused = 0;
  std::vector<RefusedRow> refusals;  ///< The first few.
  std::string failure;
  base::Instant created;
  base::Instant ended;

  /// Whether the runner has nothing left to apply or erase.
  [[nodiscard]] bool is_over() const {
    return status != JobStatus::staging && status != JobStatus::running && next_chunk == chunks;
  }

  static auto fields(auto& self) {
    return std::tie(self.kind, self.tenant, self.status, self.chunks, self.next_chunk, self.rows,
                    self.rows_done, self.rows_refused, self.refusals, self.failure, self.created,
                    self.ended);
  }
};

/// The rows of one slice.
struct JobChunk {
  static constexpr tables::Spec spec{14, "job_chunks", tables::Residency::cached};

  struct Key {
    JobId job;
    std::uint64_t index = 0;

    /// What it is sealed as, so that no chunk can stand in for another.
    [[nodiscard]] std::string context() const;

    static auto fields(auto& self) { return std::tie(self.job, self.index); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::string sealed;

  static auto fields(auto& self) { return std::tie(self.sealed); }
};

}  // namespace workflow

/// Chunks are large and the writer never reads one, so it forgets them once they are on disk.
template <>
void tables::CachedTable<workflow::JobChunk>::end_turn(Buffer& changes, const Horizon& horizon);

namespace workflow {

struct JobTables {
  explicit JobTables(tables::Catalog& catalog) : jobs(catalog), chunks(catalog) {}

  tables::Table<Job> jobs;
  tables::Table<JobChunk> chunks;
};

/// Checks that each job has the chunks from its cursor on, and no others.
void verify_jobs(const tables::Reader& stored, tables::Findings& findings);

}  // namespace workflow
