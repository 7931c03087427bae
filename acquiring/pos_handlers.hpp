#pragma once

#include "acquiring/books.hpp"
#include "acquiring/pos.hpp"

// Inside acquiring/: one function for each thing that a terminal asks.
namespace acquiring {

struct Till {
  Tables& tables;
  const Terminal& terminal;
  const TerminalMessage& message;
  tables::Step& step;

  [[nodiscard]] const issuing::Message& said() const { return message.request.message; }
  [[nodiscard]] std::int64_t amount() const { return said().amount.minor_units; }
  [[nodiscard]] std::uint64_t card() const;
  /// Why the merchant cannot take this amount now, whatever the card.
  [[nodiscard]] Reason check_amount() const;
  /// The payment that the message names, if it is this merchant's and on this card.
  [[nodiscard]] std::optional<Payment> named() const;
};

/// A sale, a pre-authorization or a refund.
[[nodiscard]] Outcome begin_payment(const Till& till);
[[nodiscard]] Outcome complete(const Till& till);
/// It gives the total as it was.
[[nodiscard]] Outcome adjust_tip(const Till& till, std::int64_t& total_before);
[[nodiscard]] Outcome cancel(const Till& till);
/// Takes back what that message did, if it still can.
[[nodiscard]] Reason reverse(const Till& till, const Seen& original);

// A payment's way from its request to its answer. After each, the caller puts the payment.

/// While it is pending, a refund's money is held.
void begin_waiting(Tables& tables, Payment& payment, tables::Step& step);
void end_waiting(Tables& tables, const Payment& payment, tables::Step& step);
/// False only at the ledger's limit.
[[nodiscard]] bool approve(Tables& tables, Payment& payment, const Booking& booking,
                           tables::Step& step);
void decline(Tables& tables, Payment& payment, Reason reason, tables::Step& step);
[[nodiscard]] Outcome answer_of(const Payment& payment);

}  // namespace acquiring
