#pragma once

#include "issuing/event.hpp"
#include "issuing/request.hpp"
#include "ledger/ledger.hpp"

// One of our cards at one of our own terminals. No network takes part, so nothing clears: each
// posting is final, and its caller gives the other side. The caller also knows its own repeats.
namespace issuing {

struct Tables;

/// The tenant whose card or device token this is; none if it is not ours.
[[nodiscard]] base::TenantId issuer_of(const Tables& tables, const Request& request);

/// A completion, a tip or a void.
struct OnUsChange {
  TransactionId transaction;
  std::int64_t posted = 0;  ///< The new total. Any hold is released.
  bool is_forced = false;   ///< Otherwise it takes more only from a card that could pay now.
  std::span<const ledger::Movement> other_side;
  bool holds_again =
      false;  ///< What had posted is held instead, for a completion that will come again.
};

/// A decline has moved no money.
[[nodiscard]] Reason change_on_us(Tables& tables, const OnUsChange& change, tables::Step& step);

}  // namespace issuing
