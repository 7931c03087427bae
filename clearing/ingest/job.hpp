#pragma once

#include "clearing/schema.hpp"
#include "workflow/slice.hpp"

namespace clearing::ingest {

inline constexpr std::string_view job_name = "clearing_ingest";

/// Posts the records that `load` has staged. The tables must outlive the runner.
[[nodiscard]] workflow::JobKind posting_job(clearing::Tables& tables);

}  // namespace clearing::ingest
