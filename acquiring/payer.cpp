#include "acquiring/payer.hpp"

#include <fmt/core.h>

#include "acquiring/remote.hpp"
#include "issuing/history.hpp"

namespace acquiring {
namespace {

using Type = PayersMessage::Type;

PayersAnswer answer_inquiry(Tables& tables, const hsm::PersonKeys& persons,
                            const PayersMessage& message, tables::Step& step) {
  const auto payee = find_payee(tables, persons.keys, message.address, step);
  const Reason refusal = payee ? check_payee(tables, *payee, step.now()) : payee.error();
  if (refusal != Reason::none) return {refusal};
  PayersAnswer answer{.reason = Reason::approved,
                      .payee = sticker_of(tables, persons, payee->merchant, step),
                      .amount = {payee->amount, payee->merchant.currency}};
  if (payee->bill && payee->bill->kind == BillKind::invoice) answer.due = payee->bill->due;
  return answer;
}

std::uint64_t content_of(const hsm::Keyring& keys, const PayersMessage& message) {
  std::string text = fmt::format("{} {}", format_money(message.amount), message.address.reference);
  for (const Address::Account& account : message.address.accounts) (text += ' ') += account.code;
  return treasury::bill_token(keys, text);
}

/// An advice says that the payer's money has been taken, so a bill's terms cannot refuse it. A
/// dynamic code's can, since that is never paid twice.
Reason check_payers_payment(Tables& tables, const Payee& payee, const PayersMessage& message,
                            tables::Step& step) {
  const bool is_for_code = payee.bill && payee.bill->kind == BillKind::code;
  if (message.type != Type::advice || is_for_code)
    return check_payee(tables, payee, message.amount, step.now());
  if (is_erased(tables, payee.merchant.customer(), step)) return Reason::invalid_merchant;
  if (message.amount.currency != payee.merchant.currency) return Reason::currency_mismatch;
  return message.amount.minor_units > 0 ? Reason::none : Reason::invalid_amount;
}

void take_payment(Tables& tables, const hsm::Keyring& keys, const PayersMessage& message,
                  Heard& heard, tables::Step& step) {
  const auto payee = find_payee(tables, keys, message.address, step);
  heard.reason = payee ? check_payers_payment(tables, *payee, message, step) : payee.error();
  if (heard.reason != Reason::none) return;
  const auto payment = receive(tables, *payee,
                               {.means = Means::institution,
                                .amount = message.amount,
                                .counterparty = {message.link},
                                .payers_reference = message.reference},
                               step);
  if (!payment) step.undo();
  heard.reason = payment ? Reason::approved : Reason::balance_limit;
  if (payment) heard.payment = payment->id;
}

PayersAnswer answer_from(Tables& tables, const Heard& heard, Type asked, tables::Step& step) {
  if (heard.reason != Reason::approved) return {heard.reason};
  const Payment& payment = step.at(tables.payments, heard.payment);
  return {.reason = asked == Type::advice ? Reason::advice_accepted : Reason::approved,
          .approval_code = payment.approval_code,
          .amount = payment.amount};
}

Reason take_payers_reversal(Tables& tables, Heard heard, std::int64_t amount, tables::Step& step) {
  if (heard.reason != Reason::approved) return Reason::nothing_to_reverse;
  if (amount != 0 && amount != step.at(tables.payments, heard.payment).standing)
    return Reason::invalid_amount;
  if (!take_back(tables, step.at(tables.payments, heard.payment), step)) {
    step.undo();
    return Reason::balance_limit;
  }
  heard.reason = Reason::already_reversed;
  step.put(tables.heard, heard);
  return Reason::reversed;
}

}  // namespace

PayersAnswer answer_payer(Tables& tables, const hsm::PersonKeys& persons,
                          const PayersMessage& message, tables::Step& step) {
  if (message.type == Type::inquiry) return answer_inquiry(tables, persons, message, step);
  const Heard::Key key{message.link, issuing::with_year(message.name.sent, step.now()),
                       message.name.stan, message.name.acquirer};
  const Heard* const known = step.find(tables.heard, key);
  const bool is_reversal = message.type == Type::reversal;

  if (is_reversal || message.type == Type::status_inquiry) {
    if (known != nullptr)
      return is_reversal ? PayersAnswer{take_payers_reversal(tables, *known,
                                                             message.amount.minor_units, step)}
                         : answer_from(tables, *known, message.type, step);
    // Its sender now takes the payment for unmade, so it is declined if it comes after all.
    step.put(tables.heard,
             Heard{.id = key,
                   .reason = is_reversal ? Reason::already_reversed : Reason::payment_not_found});
    return {is_reversal ? Reason::original_not_found : Reason::payment_not_found};
  }

  Heard heard{key, content_of(persons.keys, message)};
  if (known != nullptr) {
    if (known->content != 0 && known->content != heard.content) return {Reason::duplicate_mismatch};
    // Its sender has taken the money after all, whatever we said to its request or its inquiry.
    const bool is_forced = message.type == Type::advice && !known->payment &&
                           known->reason != Reason::already_reversed;
    if (!is_forced) {
      PayersAnswer answer = answer_from(tables, *known, message.type, step);
      answer.is_repeat = true;
      return answer;
    }
  }
  take_payment(tables, persons.keys, message, heard, step);
  step.put(tables.heard, heard);
  return answer_from(tables, heard, message.type, step);
}

}  // namespace acquiring
