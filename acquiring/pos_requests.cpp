// Sales, pre-authorizations and refunds, which the card's issuer must approve.
#include "acquiring/outbox.hpp"
#include "acquiring/pos_handlers.hpp"
#include "base/text.hpp"
#include "issuing/on_us.hpp"
#include "issuing/tables.hpp"

namespace acquiring {
namespace {

issuing::Request on_us_request(const Terminal& terminal, const Payment& payment,
                               const TerminalMessage& message) {
  const issuing::Message& said = message.request.message;
  const Acceptor& acceptor = terminal.acceptor;
  const bool only_holds = payment.kind == Kind::preauthorization;
  issuing::Request request = message.request;
  request.message = {
      .name = {.sent =
                   base::parse_digits(base::format_stamp(payment.created).substr(2)).value_or(0),
               .stan = static_cast<std::uint32_t>(payment.id.number % 1'000'000'000),
               .kind = only_holds ? issuing::Kind::authorization : issuing::Kind::financial},
      .on_us = payment.id.number,
      .amount = payment.amount,
      .chip_mark = said.chip_mark,
      .merchant_category = acceptor.category,
      .merchant_country = acceptors_country,
      .operation =
          payment.kind == Kind::refund ? issuing::Operation::refund : issuing::Operation::purchase,
      .entry_mode = said.entry_mode,
      .preauthorization = only_holds,
      .terminal = acceptor.terminal,
      .reference = reference_of(payment.id),
      .merchant_id = acceptor.merchant,
      .merchant_name = std::string_view(acceptor.name_and_place())};
  return request;
}

Outcome ask_own_issuer(Tables& tables, Payment& payment, const TerminalMessage& message,
                       tables::Step& step) {
  const Booking booking = book(tables, payment, payment.standing_if_approved(), step);
  const issuing::Request request =
      on_us_request(tables.terminals.at(payment.terminal), payment, message);
  issuing::Decision decision = issuing::decide(tables.issuing, request, step,
                                               {booking.for_card.data(), booking.for_card.size()});
  if (decision.question) {
    begin_waiting(tables, payment, step);
    return {.next = Outcome::Next::refer,
            .payment = payment.id,
            .question = std::move(decision.question)};
  }
  payment.transaction = decision.transaction;
  payment.approval_code = decision.answer.approval_code;
  if (!is_approval(decision.answer.reason)) {
    decline(tables, payment, decision.answer.reason, step);
  } else if (!approve(tables, payment, booking, step)) {
    return {Reason::balance_limit};
  }
  return answer_of(payment);
}

Outcome forward(const Till& till, Payment& payment) {
  const Way& way = till.message.way;
  payment.counterparty = {way.link};
  payment.pan = way.pan;
  payment.trace = next_trace(till.tables, way.link, till.step);
  begin_waiting(till.tables, payment, till.step);
  return {.next = Outcome::Next::forward,
          .payment = payment.id,
          .outgoing = request_of(till.tables, payment)};
}

Reason check_refund(const Till& till, Payment& refund) {
  const auto sale = till.named();
  if (!sale) return Reason::payment_not_found;
  if (!sale->is_refundable()) return Reason::payment_closed;
  if (till.amount() > sale->standing - sale->refunded) return Reason::over_sale_amount;
  refund.original = sale->id;
  return cover(till.tables, sale->customer, till.amount(), false, till.step)
             ? Reason::none
             : Reason::merchant_lacks_funds;
}

Reason check_request(const Till& till, Payment& payment, base::TenantId issuer) {
  if (const Reason refusal = till.check_amount(); refusal != Reason::none) return refusal;
  if (payment.means == Means::own_card && !issuer) return Reason::unknown_card;
  if (payment.means == Means::other_card && till.message.way.refusal != Reason::none)
    return till.message.way.refusal;
  return payment.kind == Kind::refund ? check_refund(till, payment) : Reason::none;
}

void hold_for_refund(Tables& tables, const Payment& payment, std::int64_t sign,
                     tables::Step& step) {
  if (payment.kind != Kind::refund) return;
  const auto held =
      ledger::change_hold(tables.ledger, tables.merchants.at({payment.customer}).takings,
                          sign * payment.amount.minor_units, ledger::Overdraft::allow, step);
  base::invariant(held.has_value(), "takings hold no more than they have had");
}

}  // namespace

bool is_ours(const Tables& tables, const TerminalMessage& message) {
  return issuer_of(tables.issuing, message.request) ||
         bin_directory_of(tables.issuing).find(message.place) != nullptr;
}

Outcome begin_payment(const Till& till) {
  auto& [tables, terminal, message, step] = till;
  const bool is_own = is_ours(tables, message);
  if (!is_own && message.way.link &&
      tables.counterparties.at({message.way.link}).is_paused(step.now())) {
    return {.next = Outcome::Next::wait};
  }
  const base::TenantId issuer =
      is_own ? issuer_of(tables.issuing, message.request) : base::TenantId{};
  Payment payment{.kind = message.action == Action::sale     ? Kind::sale
                          : message.action == Action::refund ? Kind::refund
                                                             : Kind::preauthorization,
                  .means = is_own ? Means::own_card : Means::other_card,
                  .priced_as = wallets::Flow::pos_acceptance,
                  .amount = till.said().amount,
                  .tip = message.tip,
                  .counterparty = {.pool = issuer != terminal.tenant ? issuer : base::TenantId{}},
                  .terminal = terminal.id,
                  .card = till.card(),
                  .last_digits = message.request.last_digits};
  payment.reason = check_request(till, payment, issuer);
  open_payment(tables, terminal.customer, payment, step);
  Outcome outcome;
  if (payment.reason != Reason::none) {
    payment.status = Status::declined;
    outcome = answer_of(payment);
  } else {
    claim_refund(tables, payment, till.amount(), step);
    outcome = is_own ? ask_own_issuer(tables, payment, message, step) : forward(till, payment);
  }
  step.put(tables.payments, payment);
  return outcome;
}

Outcome resume(Tables& tables, PaymentId id, const TerminalMessage& message, tables::Step& step) {
  Payment payment = step.at(tables.payments, id);
  if (payment.status != Status::pending) {
    // It has been reversed meanwhile, and the card's funds are still reserved.
    issuing::Request request =
        on_us_request(tables.terminals.at(payment.terminal), payment, message);
    request.late = true;
    static_cast<void>(issuing::decide(tables.issuing, request, step));
    return answer_of(payment);
  }
  end_waiting(tables, payment, step);
  Outcome outcome = ask_own_issuer(tables, payment, message, step);
  step.put(tables.payments, payment);
  if (outcome.reason == Reason::balance_limit) step.undo();
  return outcome;
}

void begin_waiting(Tables& tables, Payment& payment, tables::Step& step) {
  payment.status = Status::pending;
  step.put(tables.pending, Pending{{payment.id}});
  hold_for_refund(tables, payment, 1, step);
}

void end_waiting(Tables& tables, const Payment& payment, tables::Step& step) {
  step.erase(tables.pending, tables::About<PaymentId>{payment.id});
  hold_for_refund(tables, payment, -1, step);
  if (payment.counterparty.link) end_trace(tables, payment.counterparty.link, step);
}

bool approve(Tables& tables, Payment& payment, const Booking& booking, tables::Step& step) {
  if (!post_booking(tables, payment, booking,
                    payment.kind == Kind::refund ? EventType::refunded : EventType::received, step))
    return false;
  payment.reason = Reason::approved;
  payment.status = payment.kind == Kind::preauthorization ? Status::authorized : Status::paid;
  payment.authorized = payment.amount.minor_units;
  return true;
}

void decline(Tables& tables, Payment& payment, Reason reason, tables::Step& step) {
  payment.reason = reason;
  payment.status = Status::declined;
  claim_refund(tables, payment, -payment.amount.minor_units, step);
}

Outcome answer_of(const Payment& payment) {
  if (payment.status == Status::pending) return {.next = Outcome::Next::wait};
  if (payment.status == Status::reversed)
    return {.reason = Reason::already_reversed, .payment = payment.id};
  if (payment.status != Status::declined) {
    return {
        .reason = payment.reason, .payment = payment.id, .approval_code = payment.approval_code};
  }
  const bool is_issuers_word = payment.reason != Reason::issuer_timeout;
  return {.reason = payment.reason,
          .payment = payment.id,
          .issuers_code = is_issuers_word ? payment.issuers_code : IssuersCode{}};
}

}  // namespace acquiring
