#pragma once

#include "clearing/disputes/rows.hpp"
#include "clearing/tables.hpp"

// An error names the field as the API does, and then the caller must undo the step.
namespace clearing::disputes {

/// The network's word, from outside its clearing files, that it has settled our chargeback.
struct Entry {
  base::Date date;
  bool is_reversal = false;
  std::int64_t amount = 0;       ///< Zero for all that the case awaits or, for a reversal, has had.
  std::int64_t settled = 0;      ///< In the settlement currency. Zero for the presentment's rate.
  std::int64_t interchange = 0;  ///< Likewise, and positive if we earn it.
};

/// Posts the record that a file would have had, to the case and to that date's settlement.
[[nodiscard]] base::Result<> enter_chargeback(clearing::Tables& all, DisputeId id,
                                              const Entry& entry, std::string_view note,
                                              tables::Step& step);

}  // namespace clearing::disputes
