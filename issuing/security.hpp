#pragma once

#include "issuing/draft.hpp"
#include "issuing/presented.hpp"

// Inside issuing/: what the verdicts on a request's security data mean for it, and for its card's
// counters.
namespace issuing {

inline constexpr std::size_t cvv_digits = 3;

/// The request's checks, less the CVV of a track that has none of this program's, and less a
/// credit's CVV and CVV2.
[[nodiscard]] Checks checks_left_to_us(const Presented& presented, const SecurityPolicy& policy,
                                       const Request& request);

/// The same with the HSM's verdicts, as the event keeps them; but for the PIN's.
[[nodiscard]] Checks settled_checks(const Case& on, const Presented& presented,
                                    const Request& request);

/// The card's own proofs come before the PIN, so that a forged card uses up no tries. The
/// PIN's verdict goes into the event only if it gets that far, so that no guess is ever free.
[[nodiscard]] std::optional<Reason> check_security(const Case& on, const Presented& presented,
                                                   const Request& request, CardEvent& event);

/// If the PIN was right and not blocked. Returns whether that changed `on.activity`.
bool give_back_tries(Case& on, Check pin);

/// Moves the PIN's try counter and the chip's counter, for a request that has its answer. Call it
/// before `record`.
void move_counters(Case& on, const Presented& presented, const Request& request,
                   const CardEvent& event);

}  // namespace issuing
