#pragma once

#include "base/amount.hpp"
#include "base/csv.hpp"
#include "issuing/import/dates.hpp"
#include "issuing/import/limits.hpp"
#include "issuing/import/tables.hpp"
#include "workflow/job_runner.hpp"

// Brings a portfolio over from CSV files; docs/importing.md gives the columns and the rules.
namespace issuing::imports {

/// A job runner that knows both imports, and `others`. The store and the tables must outlive it.
[[nodiscard]] base::Result<std::unique_ptr<workflow::JobRunner>> start_jobs(
    store::Store& store, workflow::JobTables& jobs, Tables& tables, const hsm::Keyring& keys,
    std::vector<workflow::JobKind> others = {});

enum class Subject { cards, holds };

struct File {
  Subject subject{};
  std::string_view bytes;
  base::TenantId tenant;  ///< The only one that the caller sees; none for the platform's staff.
  base::Instant now;
  base::DecimalMark decimal_mark{};
  base::DateOrder date_order{};
  bool dry_run = false;
};

enum class Phase {
  waiting,  ///< For another job.
  reading,
  checking,
  staging,
  applying,
  paused,  ///< The disk is full.
};
[[nodiscard]] std::string_view name_of(Phase phase);

struct Progress {
  Phase phase{};
  std::uint64_t done = 0;
  std::uint64_t total = 0;  ///< Zero while it is not known.
  workflow::JobId job;      ///< From staging on.
};

/// Called often. Return false to leave: that cancels the import, unless it is being applied.
using Watch = base::FunctionRef<bool(const Progress&)>;

enum class Verdict {
  imported,    ///< Every row is in the store, from this run or an earlier one.
  checked,     ///< A dry run found no fault.
  refused,     ///< The file has faults, and nothing has changed.
  incomplete,  ///< The rows in `faults` met a change made after the check. The others are in.
};
[[nodiscard]] std::string_view name_of(Verdict verdict);

struct Report {
  Verdict verdict{};
  workflow::JobId job;  ///< None if there was nothing to change.
  std::uint64_t rows = 0;
  std::uint64_t added = 0;     ///< For a dry run, how many would be.
  std::uint64_t known = 0;     ///< From an earlier import.
  std::uint64_t repeated = 0;  ///< Copies of a row above them.
  std::uint64_t fault_count = 0;
  std::vector<base::CsvError> faults;  ///< The first `max_listed_faults`.
  std::vector<base::UnknownCsvColumn> ignored_columns;
  /// For each row, the numbers of its card and wallet, or of its transaction; zeros if it was left
  /// out. Empty for a refused file or a dry run.
  std::vector<workflow::Made> ids;
};

/// Waits for its turn, checks the whole file, and applies its new rows as a job. It blocks, so
/// never call it from a thread of the store. An error says whether anything may have changed.
[[nodiscard]] base::Result<Report> import_file(store::Store& store, const hsm::Keyring& keys,
                                               workflow::JobRunner& jobs, const File& file,
                                               Watch watch);

}  // namespace issuing::imports
