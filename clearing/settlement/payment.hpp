#pragma once

#include "clearing/settlement/rates.hpp"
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

}  // namespace clearing::settlement
