#pragma once

#include "treasury/statements/rows.hpp"

// Which of a statement's entries are new. Equal entries may all be real, so none is dropped for
// looking like another. Instead the statement is placed in the pool's history by its opening
// balance, and each line from there on accounts for one entry. Pure.
namespace treasury::statements {

/// The end of a pool's history: at least every line from the statement's first day on.
struct History {
  std::vector<Facts> lines;  ///< Oldest first.
  std::int64_t balance = 0;  ///< After the last.
  base::Date first_day;
  base::Date closing_day;
};

/// For each entry, whether it is new. Empty if the statement neither continues the history, nor
/// overlaps its end, nor lies within it.
[[nodiscard]] std::optional<std::vector<bool>> find_new_entries(const History& history,
                                                                std::int64_t opening,
                                                                std::span<const Facts> entries,
                                                                base::Date closing_day);

}  // namespace treasury::statements
