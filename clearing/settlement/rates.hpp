#pragma once

#include "clearing/settlement/rows.hpp"

namespace clearing::settlement {

/// From the price of one major unit of `settled`, such as 63.91, with up to 9 digits on each side
/// of its point or comma.
[[nodiscard]] std::optional<Rate> parse_rate(std::string_view text, base::Currency billed,
                                             base::Currency settled);
/// The reverse, rounded to 8 decimals. Empty if that is too large.
[[nodiscard]] std::string format_rate(const Rate& rate, base::Currency settled);
/// The rate that the network's own amounts imply, if they imply one.
[[nodiscard]] std::optional<Rate> implied_rate(const Exchange& exchange);

}  // namespace clearing::settlement
