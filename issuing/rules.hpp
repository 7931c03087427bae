#pragma once

#include "issuing/draft.hpp"

// Inside issuing/: where risk/ joins a decision. Call these for a known card, and only while
// `risk::Tables::in_use`.
namespace issuing {

/// For a request that has passed every check but the funds. Notes in the draft what the rules saw.
[[nodiscard]] std::optional<Reason> check_rules(const Case& on, Draft& draft);

/// For any event, once its answer and its position are final and before it is stored.
void count_for_rules(const Case& on, Draft& draft);

/// For a request with a wrong expiry or CVV. Once a card-testing rule has tripped, it gets the
/// answer that the right details would get, so that guessing learns nothing more.
[[nodiscard]] std::optional<Reason> check_card_testing(const Case& on, Draft& draft);

}  // namespace issuing
