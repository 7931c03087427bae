#pragma once

#include "acquiring/merchants.hpp"
#include "wallets/charge.hpp"

// Inside acquiring/: the one way in which a payment moves a merchant's money. Each tenant's books
// get a posting of their own, since each has its own business date.
namespace acquiring {

/// Gives it its number, and makes it its merchant's latest. The caller then puts it.
void open_payment(Tables& tables, wallets::CustomerId merchant, Payment& payment,
                  tables::Step& step);
/// Null if there is none. It may be any merchant's.
[[nodiscard]] const Payment* find_by_reference(Tables& tables, std::string_view reference,
                                               tables::Step& step);

/// What it takes for another amount of a payment to stand. Its fee follows that amount, by the
/// tariff that it began under, and a refund has none.
struct Booking {
  std::int64_t standing = 0;
  std::int64_t gross = 0;  ///< What the merchant gains, before the fee.
  wallets::Charge fee;
  std::int64_t more_fee = 0;
  wallets::Legs for_card;  ///< The other side of the posting to one of our own cards.
  wallets::Legs own;       ///< What is left for `post_booking` to post.

  [[nodiscard]] std::int64_t cost() const { return more_fee - gross; }
};
[[nodiscard]] Booking book(Tables& tables, const Payment& payment, std::int64_t standing,
                           tables::Step& step);

/// Posts it, counts it everywhere and tells the merchant. It is false only at the ledger's limit.
/// The caller then puts the payment.
[[nodiscard]] bool post_booking(Tables& tables, Payment& payment, const Booking& booking,
                                EventType type, tables::Step& step);

/// The account that a wallet pays into for this payment, or is refunded from.
[[nodiscard]] ledger::AccountId wallets_counterpart(Tables& tables, const Payment& payment,
                                                    tables::Step& step);

/// Counts so much more, or less, of a refund against its sale. Nothing for any other payment.
void claim_refund(Tables& tables, const Payment& payment, std::int64_t amount, tables::Step& step);

}  // namespace acquiring
