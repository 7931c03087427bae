#pragma once

#include "clearing/disputes/rows.hpp"
#include "clearing/tables.hpp"

// An operator's word on which case a stored record belongs to. An error names the field as the API
// does, and then the caller must undo the step.
namespace clearing::disputes {

/// Moves a chargeback or a second presentment from suspense to a case, and closes its exception. It
/// reopens a closed case that cannot simply absorb it, and leaves the holder alone. `returned` is
/// from `given_back`.
[[nodiscard]] base::Result<> attach_chargeback(clearing::Tables& all, DisputeId id,
                                               const Record& record, std::int64_t returned,
                                               std::string_view note, tables::Step& step);

/// Counts a refund or a reversal against a case, as far as no other case has. `undone` is from
/// `undone_of`.
[[nodiscard]] base::Result<> attach_refund(clearing::Tables& all, DisputeId id,
                                           const Record& record, std::int64_t undone,
                                           std::string_view note, tables::Step& step);
/// For one that was for something else: gives back the credit that it withdrew.
[[nodiscard]] base::Result<> detach_refund(clearing::Tables& all, DisputeId id, RecordId record,
                                           std::string_view note, tables::Step& step);

}  // namespace clearing::disputes
