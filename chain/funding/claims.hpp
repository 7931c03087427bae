#pragma once

#include "chain/funding/tables.hpp"

// Inside chain/funding/: what a card transaction needs of its source.
namespace chain {

/// Its transaction's claim, or else the one that it would get: on its pledge's terms, or on
/// today's. It has no source while the wallet has none that is open.
[[nodiscard]] Claim claim_for(Tables& tables, ledger::AccountId wallet,
                              const issuing::CardEvent& event, OrderId pledge, tables::Step& step);

/// With its fee.
[[nodiscard]] inline std::int64_t posted_in(const issuing::Position& position) {
  return position.posted + position.posted_charge().total();
}

/// A hold with room for a tip.
[[nodiscard]] std::int64_t padded(const Claim& claim, std::int64_t held);
/// The tokens that are set aside for it.
[[nodiscard]] std::int64_t cover_of(Tables& tables, const Claim& claim, tables::Step& step);

/// See issuing::Funding::follow.
void follow_event(Tables& tables, const issuing::CardEvent& event, const issuing::Position& before,
                  OrderId pledge, tables::Step& step);

}  // namespace chain
