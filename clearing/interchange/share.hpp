#pragma once

#include "clearing/interchange/tables.hpp"

// The monthly share. If a call fails, the caller must undo the step. An error names the field as
// the API does.
namespace clearing::interchange {

/// They replace all terms from their month on. A month that is shared stays as it is.
[[nodiscard]] base::Result<> put_terms(Tables& own, const treasury::PoolKey& book,
                                       const Terms& terms, tables::Step& step);

/// How the month would be shared now. Empty if there is something to share, and no terms.
[[nodiscard]] std::optional<Split> split_of(const Statement& statement, const Agreement& agreement);

struct StatementLine {
  std::string_view kind;
  std::int64_t amount = 0;   ///< Positive is in the tenant's favour.
  bool is_subtotal = false;  ///< Of all the other lines above it.
};

/// From gross to net. With no split, they end at the net interchange.
[[nodiscard]] std::vector<StatementLine> lines_of(const Sums& sums,
                                                  const std::optional<Split>& split);

/// Shares a month that is over, and leaves the tenant's part for its next invoice. Returns false,
/// and moves nothing, if it is shared already. Months are shared in order.
[[nodiscard]] base::Result<bool> share_month(clearing::Tables& all,
                                             treasury::billing::Tables& billing,
                                             const MonthKey& month, tables::Step& step);

}  // namespace clearing::interchange
