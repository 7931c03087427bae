// Completions, tips, voids and reversals. We answer these ourselves, and advise another issuer.
#include "acquiring/outbox.hpp"
#include "acquiring/pos_handlers.hpp"
#include "issuing/on_us.hpp"

namespace acquiring {
namespace {

std::int64_t most_with_tip(const Till& till, std::int64_t authorized) {
  return base::scale(authorized, 100 + till.terminal.tip_percent, 100, base::Rounding::down)
      .value_or(authorized);
}

/// So long after a payment, its reversal may overdraw the card that it takes money back from.
constexpr std::chrono::minutes forcing_window{10};

/// Makes another amount of the payment stand, or gives the reason why not. Even a reversal needs
/// the merchant's funds, or it would be a refund that nobody pays for.
Reason restate(const Till& till, Payment& payment, std::int64_t standing, EventType type) {
  auto& [tables, terminal, message, step] = till;
  const bool is_reversal = message.action == Action::reversal;
  const Booking booking = book(tables, payment, standing, step);
  if (!cover(tables, payment.customer, booking.cost(), false, step))
    return Reason::merchant_lacks_funds;
  if (payment.means == Means::own_card) {
    const issuing::OnUsChange change{
        .transaction = payment.transaction,
        .posted = standing,
        .is_forced = is_reversal && step.now() < payment.created + forcing_window,
        .other_side = {booking.for_card.data(), booking.for_card.size()},
        .holds_again = is_reversal && standing == 0 && payment.kind == Kind::completion};
    if (const Reason reason = change_on_us(tables.issuing, change, step); is_decline(reason))
      return reason;
  } else {
    advise(tables, payment, standing, is_reversal, step);
  }
  return post_booking(tables, payment, booking, type, step) ? Reason::none : Reason::balance_limit;
}

Reason set_total(const Till& till, Payment& payment, std::int64_t total) {
  const std::int64_t before = payment.standing;
  if (total == before) return Reason::none;
  if (const Reason refusal = restate(till, payment, total, EventType::adjusted);
      refusal != Reason::none)
    return refusal;
  payment.tip = std::max<std::int64_t>(payment.tip + total - before, 0);
  payment.amount.minor_units = total;
  till.step.put(till.tables.payments, payment);
  return Reason::none;
}

/// A terminal may close its batch before it sends the reversal that it has kept.
bool can_be_undone(const Till& till, const Payment& payment) {
  if (payment.status == Status::authorized) return true;
  const TerminalActivity& activity = till.tables.activity.at(till.terminal.id);
  const bool is_in_time =
      payment.batch == activity.batch ||
      (till.message.action == Action::reversal && payment.batch == activity.closed_batch);
  return payment.status == Status::paid && payment.refunded == 0 && payment.batch && is_in_time;
}

Reason undo(const Till& till, Payment& payment, Status status) {
  auto& [tables, terminal, message, step] = till;
  const Reason refusal =
      restate(till, payment, 0, status == Status::voided ? EventType::voided : EventType::reversed);
  if (refusal != Reason::none) return refusal;
  payment.status = status;
  claim_refund(tables, payment, -payment.amount.minor_units, step);
  step.put(tables.payments, payment);
  if (payment.kind != Kind::completion) return Reason::none;
  // A terminal that has reversed a completion will send it again.
  Payment hold = step.at(tables.payments, payment.original);
  hold.status = status == Status::reversed ? Status::authorized : Status::voided;
  hold.last_advice = payment.last_advice;
  step.put(tables.payments, hold);
  return Reason::none;
}

Reason check_completion(const Till& till, const Payment& hold) {
  if (const Reason refusal = till.check_amount(); refusal != Reason::none) return refusal;
  if (hold.status != Status::authorized ||
      till.step.now() > hold.created + Payment::preauthorization_life)
    return Reason::payment_closed;
  return till.amount() <= most_with_tip(till, hold.authorized) ? Reason::none
                                                               : Reason::over_sale_amount;
}

Reason check_tip(const Till& till, const Payment& sale) {
  if (const Reason refusal = till.check_amount(); refusal != Reason::none) return refusal;
  if (!sale.is_refundable() || !can_be_undone(till, sale)) return Reason::payment_closed;
  if (till.amount() < sale.standing - sale.tip) return Reason::invalid_amount;
  return till.amount() <= most_with_tip(till, sale.authorized) ? Reason::none
                                                               : Reason::over_sale_amount;
}

Outcome follow_up_outcome(const Payment& payment, Reason refusal) {
  return {.reason = refusal == Reason::none ? Reason::approved : refusal, .payment = payment.id};
}

}  // namespace

Outcome complete(const Till& till) {
  auto& [tables, terminal, message, step] = till;
  auto hold = till.named();
  if (!hold || hold->kind != Kind::preauthorization) return {Reason::payment_not_found};
  if (const Reason refusal = check_completion(till, *hold); refusal != Reason::none)
    return {refusal};

  Payment payment = *hold;
  payment.kind = Kind::completion;
  payment.original = hold->id;
  payment.terminal = terminal.id;
  payment.amount = till.said().amount;
  payment.tip = message.tip;
  open_payment(tables, terminal.customer, payment, step);
  if (const Reason refusal = restate(till, payment, till.amount(), EventType::received);
      refusal != Reason::none) {
    payment.approval_code = {};
    decline(tables, payment, refusal, step);
  } else {
    payment.status = Status::paid;
    hold->status = Status::completed;
    step.put(tables.payments, *hold);
  }
  step.put(tables.payments, payment);
  return answer_of(payment);
}

Outcome adjust_tip(const Till& till, std::int64_t& total_before) {
  auto sale = till.named();
  if (!sale) return {Reason::payment_not_found};
  total_before = sale->standing;
  const Reason refusal = check_tip(till, *sale);
  return follow_up_outcome(
      *sale, refusal == Reason::none ? set_total(till, *sale, till.amount()) : refusal);
}

Outcome cancel(const Till& till) {
  auto payment = till.named();
  if (!payment) return {Reason::payment_not_found};
  const std::int64_t total = payment->amount.minor_units;
  const std::array amounts{total, total - payment->tip, std::int64_t{0}};
  if (std::ranges::count(amounts, till.amount()) == 0)
    return follow_up_outcome(*payment, Reason::invalid_amount);
  // A terminal that never had the answer asks again, perhaps under another trace number.
  if (payment->status == Status::voided) return follow_up_outcome(*payment, Reason::none);
  const Reason refusal = !is_trading(till.tables, payment->customer) ? Reason::invalid_merchant
                         : !can_be_undone(till, *payment) ? Reason::payment_closed
                                                          : undo(till, *payment, Status::voided);
  return follow_up_outcome(*payment, refusal);
}

Reason reverse(const Till& till, const Seen& original) {
  auto& [tables, terminal, message, step] = till;
  if (!original.payment || is_decline(original.reason) || original.action == Action::cancellation)
    return Reason::nothing_to_reverse;
  Payment payment = step.at(tables.payments, original.payment);
  if (payment.status == Status::pending) {
    end_waiting(tables, payment, step);
    decline(tables, payment, Reason::already_reversed, step);
    payment.status = Status::reversed;
    if (payment.means == Means::other_card) advise(tables, payment, 0, true, step);
    step.put(tables.payments, payment);
    return Reason::reversed;
  }
  const bool is_tip = original.action == Action::tip;
  const bool stands = payment.status == Status::paid || payment.status == Status::authorized ||
                      payment.status == Status::completed;
  if (!stands || (is_tip && payment.standing != original.amount)) return Reason::nothing_to_reverse;
  if (!can_be_undone(till, payment)) return Reason::payment_closed;
  const Reason refusal = is_tip ? set_total(till, payment, original.total_before)
                                : undo(till, payment, Status::reversed);
  return refusal == Reason::none ? Reason::reversed : refusal;
}

}  // namespace acquiring
