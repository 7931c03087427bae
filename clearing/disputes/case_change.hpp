#pragma once

#include "clearing/disputes/rows.hpp"
#include "clearing/tables.hpp"

// Inside clearing/disputes/: the one way in which a case changes. If a call fails, the caller must
// undo the step.
namespace clearing::disputes {

/// Moves money until the books agree with `dispute`, and stores it with this line of its history,
/// of which the caller gives only what happened.
[[nodiscard]] base::Result<> store_case(clearing::Tables& all, Dispute dispute, Event event,
                                        tables::Step& step);

/// Moves `amount` from `disputes` to another account, or back if it is negative.
[[nodiscard]] base::Result<> pay_from_case(clearing::Tables& all, const Dispute& dispute,
                                           ledger::Role to, std::int64_t amount, Event& event,
                                           tables::Step& step);

/// Gives an open case the status that its chargeback and the network's records add up to. A new
/// status has its deadline from `since`.
void restage(clearing::Tables& all, Dispute& dispute, base::Date since, tables::Step& step);

/// Copies of a card's cases, oldest first: all of them, or those on one presentment.
[[nodiscard]] std::vector<Dispute> cases_on(Tables& tables, issuing::CardId card, RecordId only,
                                            tables::Step& step);
[[nodiscard]] std::vector<Dispute> load_cases(Tables& tables, std::span<const DisputeId> ids,
                                              tables::Step& step);

/// True also of a record with no card.
[[nodiscard]] bool is_on_its_wallet(const clearing::Tables& all, const Dispute& dispute,
                                    issuing::CardId card);

[[nodiscard]] inline auto conflict(std::string field, std::string why) {
  return base::fail(base::ErrorCode::conflict, std::move(field), std::move(why));
}

}  // namespace clearing::disputes
