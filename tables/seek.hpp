#pragma once

#include "base/time.hpp"
#include "tables/reader.hpp"

namespace tables {

/// In a table whose rows are numbered in the order of `time`: a number that parts those before
/// `since`, which are all below it, from the others. It reads about log2(rows) of them.
template <NumberedRow R>
[[nodiscard]] KeyOf<R> seek_time(const Reader& stored, base::Instant R::* time,
                                 base::Instant since) {
  std::uint64_t low = 1;
  std::uint64_t high = 1;
  stored.each<R>(std::nullopt, Order::descending, [&](const R& last) {
    high = last.id.number + 1;
    return false;
  });
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    bool is_before = false;
    // A restore leaves gaps, so this may be a later row.
    stored.each<R>(KeyOf<R>{middle}, Order::ascending, [&](const R& row) {
      is_before = row.*time < since;
      if (is_before) low = row.id.number + 1;
      return false;
    });
    if (!is_before) high = middle;
  }
  return {low};
}

}  // namespace tables
