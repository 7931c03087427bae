#pragma once

#include "clearing/settlement/tables.hpp"

// From the net to its payment. A call that fails has changed nothing, and its error names the field
// as the API does.
namespace clearing::settlement {

/// How long before and after its date a line finds a settlement by its amount alone.
inline constexpr std::chrono::days paid_early{3};
inline constexpr std::chrono::days paid_late{31};

[[nodiscard]] std::shared_ptr<treasury::Nets> open_nets(Tables& tables);

/// The friendly id that a payment may carry.
[[nodiscard]] std::string reference_of(SettlementId id);

/// Enters the network's figure for a net, in place of any before. It may come before the file.
[[nodiscard]] base::Result<SettlementId> enter_advice(Tables& tables, const Cycle& cycle,
                                                      std::int64_t net, std::string_view reference,
                                                      tables::Step& step);

/// Books the gain or loss at the day's rate. A `conflict` once the bank has given its own.
[[nodiscard]] base::Result<> enter_rate(Tables& tables, SettlementId id, const Rate& rate,
                                        tables::Step& step);

/// From the price of one major unit of `settled`, such as 63.91, with up to 9 digits on each side
/// of its point or comma.
[[nodiscard]] std::optional<Rate> parse_rate(std::string_view text, base::Currency billed,
                                             base::Currency settled);
/// The reverse, rounded to 8 decimals. Empty if that is too large.
[[nodiscard]] std::string format_rate(const Rate& rate, base::Currency settled);
/// The rate that the network's own amounts imply, if they imply one.
[[nodiscard]] std::optional<Rate> implied_rate(const Exchange& exchange);

}  // namespace clearing::settlement
