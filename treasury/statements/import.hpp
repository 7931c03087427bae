#pragma once

#include "treasury/statements/plan.hpp"
#include "workflow/job_runner.hpp"

namespace treasury::statements {

/// For the job runner. The tables must outlive it.
[[nodiscard]] workflow::JobKind statement_job(Tables& tables);

struct File {
  std::string_view bytes;
  Hints hints;
  Placement placement;
  bool dry_run = false;
};

struct Imported {
  workflow::JobId job;  ///< None if nothing was changed.
  /// One for each of the file's. It has no id after a dry run, or if it brought nothing new.
  std::vector<PostedStatement> statements;
};

/// Called several times a second. Return false to leave: that cancels the import, unless it is
/// being posted.
using Watch = base::FunctionRef<bool(std::uint64_t rows_done, std::uint64_t rows)>;

/// Checks the whole file, and posts its new lines as a job, so each is posted once whenever the
/// process dies. It blocks, so never call it from a thread of the store.
[[nodiscard]] base::Result<Imported> import_file(store::Store& store, const hsm::Keyring& keys,
                                                 workflow::JobRunner& jobs, const File& file,
                                                 Watch watch);

}  // namespace treasury::statements
