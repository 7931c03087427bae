#pragma once

#include "issuing/presentment_match.hpp"

// Inside issuing/: the ways in which a clearing record posts. Each fails only at the ledger's
// limit.
namespace issuing {

/// Where a presentment posts, and the doubt that this alone raises.
struct Booking {
  ledger::AccountId account;
  Doubt doubt{};
};

/// Finds its account and its transaction, and posts it there.
[[nodiscard]] base::Result<Cleared> clear_on(Case& on, const Presentment& presentment);

/// A posting that a message made stands for the presentments to come, so only the difference posts.
[[nodiscard]] base::Result<Cleared> present(Case& on, const Presentment& presentment,
                                            const Match& match, Booking booking);

/// Of the reversal's amount, `unposted` leaves the account. A hold that the presentment released
/// does not come back.
[[nodiscard]] base::Result<Cleared> take_back(Case& on, const Presentment& reversal,
                                              const Match& match, std::int64_t unposted);

[[nodiscard]] base::Result<Cleared> write_off_presentment(Case& on, const Presentment& presentment);

}  // namespace issuing
