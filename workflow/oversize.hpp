#pragma once

#include "store/store.hpp"
#include "workflow/slice.hpp"

namespace workflow {

struct AppliedPart {
  store::Fate fate{};      ///< Still `too_large` if one row alone is.
  std::vector<Made> made;  ///< By each row that was applied.
};

/// For a job whose next chunk has proved too much for one step. Applies its first half, or else
/// its first quarter and so on, and in the same step puts the other rows back in its place.
///
/// For the runner's thread, with nothing of the job in flight. It fails if the chunk is damaged.
[[nodiscard]] base::Result<AppliedPart> apply_part(store::Store& store, JobTables& tables,
                                                   const Sealing& sealing, const JobKind& kind,
                                                   JobId job);

/// The rows of a chunk that has been unsealed. Throws tables::Damaged.
[[nodiscard]] std::vector<std::string_view> rows_of(std::string_view chunk);

}  // namespace workflow
