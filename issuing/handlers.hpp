#pragma once

#include "issuing/decide.hpp"
#include "issuing/matching.hpp"
#include "issuing/presented.hpp"

// Inside issuing/: one function for each class of message. Each fills in a draft that already has
// its message, and changes no balance.
namespace issuing {

/// An amount in the account's currency, and the same in the merchant's.
struct Amounts {
  std::int64_t account = 0;
  std::int64_t merchant = 0;
};

/// An authorization or a financial request: the only messages that can be declined.
void authorize(const Case& on, const Presented& presented, const Request& request,
               const Events& early, Draft& draft);

/// The advice of something that the network or the terminal approved.
void apply_advice(const Case& on, const Events& early, Draft& draft);

/// A reversal, or the advice of a decline.
void reverse(const Case& on, Draft& draft);
/// The same once its original is known. `reversal` need not be the draft's message.
void reverse(const Case& on, const Message& reversal, Original original, Draft& draft);

[[nodiscard]] ApprovalCode new_approval_code(tables::Step& step);

}  // namespace issuing
