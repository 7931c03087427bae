#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "base/result.hpp"
#include "tables/step.hpp"
#include "workflow/job.hpp"

// What a kind of job supplies.
namespace workflow {

/// The numbers of the rows that a job's row made, such as a card's and its wallet's. Zeros for a
/// row that was refused.
using Made = std::array<std::uint64_t, 2>;

/// One chunk's rows, ready for the writer. Every call runs there, perhaps more than once.
class Slice {
 public:
  /// These keep a slice to about a millisecond. Applying one must journal under Step::max_bytes.
  static constexpr std::size_t max_rows = 200;
  static constexpr std::size_t max_staged_bytes = std::size_t{24} << 10U;

  virtual ~Slice() = default;

  /// Asks for all the cached rows that it needs at once; see Step::load.
  virtual void load(tables::Step& /*step*/) {}
  /// Comes before the first row, each time that the rows are run.
  virtual void begin(tables::Step& /*step*/) {}
  /// Whatever a refused row has changed is taken back, at the cost of running the slice again.
  [[nodiscard]] virtual base::Result<Made, RefusedRow> apply(std::size_t row,
                                                             tables::Step& step) = 0;
  /// Comes after the last row. If it fails, the whole slice is taken back and the job has failed.
  [[nodiscard]] virtual base::Result<> finish(tables::Step& /*step*/) { return {}; }
};

struct JobKind {
  std::string name;  ///< Stored with each job.
  /// Decodes, hashes and seals, on the runner's thread. It may throw tables::Damaged.
  std::function<std::unique_ptr<Slice>(std::span<const std::string_view> rows)> prepare;
};

/// Keeps staged rows unreadable on disk. Any thread may call both.
struct Sealing {
  std::function<std::string(std::string_view context, std::string_view clear)> seal;
  std::function<base::Result<std::string>(std::string_view context, std::string_view sealed)>
      unseal;
};

/// Applies a chunk of `rows` rows, erases it and moves the cursor. Returns what each row made, or
/// nothing if the job's cursor is not at this chunk or the slice has failed the job.
[[nodiscard]] std::vector<Made> apply_chunk(JobTables& tables, const JobChunk::Key& chunk,
                                            Slice& slice, std::size_t rows, tables::Step& step);

/// Ends a job where its cursor is.
void fail_job(JobTables& tables, JobId id, const base::Error& cause, tables::Step& step);

/// Erases some chunks of a job that will not go on, and discards it if it was still being staged.
void erase_chunks(JobTables& tables, JobId id, tables::Step& step);

}  // namespace workflow
