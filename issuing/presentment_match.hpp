#pragma once

#include "issuing/matching.hpp"
#include "issuing/presentment.hpp"

// Inside issuing/: which transaction a clearing record belongs to. Pointers last until the step
// ends.
namespace issuing {

/// How ready a transaction is for a presentment. The greater is the better match.
enum class Readiness : std::uint8_t {
  undone = 0,  ///< Declined or reversed.
  cleared = 1,
  lapsed = 2,  ///< Its hold has expired, or its presentment was reversed.
  waiting = 3,
};
[[nodiscard]] Readiness readiness_of(const Position& position);

struct Match {
  const CardEvent* event = nullptr;   ///< The one that showed the clue; null if there is no match.
  const CardEvent* latest = nullptr;  ///< Of its transaction.
  MatchRule rule{};
  bool has_rival = false;  ///< Then the others are empty.
};

/// Tries the link id, the trace id, the approval code, and last the reference at the same merchant.
/// Only a transaction with its money in `account`, or with none, can match.
[[nodiscard]] Match find_match(const Case& on, const Presentment& presentment,
                               ledger::AccountId account);

struct Standing {
  const CardEvent* event = nullptr;
  std::int64_t amount = 0;  ///< What its reversals have left of it.
};

/// The newest presentment with its ARN and direction that has not been reversed in full, from
/// `first` on.
[[nodiscard]] Standing find_standing(const Case& on, const Presentment& presentment,
                                     EventId first = {});

/// Whether one of the card's recent messages has credited this amount, and no record has cleared
/// it.
[[nodiscard]] bool has_uncleared_credit(const Case& on, base::Money amount);

}  // namespace issuing
