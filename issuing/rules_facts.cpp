#include "issuing/rules_facts.hpp"

#include "issuing/draft.hpp"

namespace issuing {
namespace {

/// Cash over a counter or from a machine, and quasi-cash, which acquirers often send as a purchase.
bool is_cash_category(std::uint16_t category) {
  return category == 6010 || category == 6011 || category == 6050 || category == 6051;
}

bool is_all_cash(const Message& message) {
  switch (message.operation) {
    case Operation::cash:
    case Operation::quasi_cash: return true;
    case Operation::cashback:  // With no amount for it, it does not say how much is.
      return message.cashback == 0 || is_cash_category(message.merchant_category);
    case Operation::purchase:
    case Operation::funding: return is_cash_category(message.merchant_category);
    default: return false;
  }
}

void split_cashback(const Message& message, risk::Facts& facts) {
  const std::int64_t whole = amount_in(facts.currency, message).value_or(0);
  const std::int64_t asked = message.amount.minor_units;
  const std::int64_t goods = std::max<std::int64_t>(asked - message.cashback, 0);
  facts.goods = base::scale(whole, goods, asked, base::Rounding::up).value_or(0);
  if (whole > 0) facts.cashback = whole - facts.goods;
}

std::uint8_t traits_of(const CardEvent& event) {
  using enum EntryMode;
  const EntryMode mode = event.message.entry_mode;
  std::uint8_t traits = 0;
  if (is_all_cash(event.message) || event.message.cashback > 0) traits |= risk::trait::cash;
  const Operation operation = event.message.operation;
  const bool hands_out_notes = operation == Operation::cash || operation == Operation::cashback;
  if ((mode == ecommerce || mode == on_file || mode == manual) && !hands_out_notes)
    traits |= risk::trait::online;
  if (mode == contactless) traits |= risk::trait::contactless;
  if (event.token) traits |= risk::trait::device_token;
  return traits;
}

/// Trouble on our side or in the network says nothing about who is using the card.
bool is_own_fault(Reason reason) {
  using enum Reason;
  return is_decline(reason) && reason != duplicate_mismatch && reason != deadline_passed &&
         reason != already_reversed && reason != already_advised && reason != hsm_unavailable &&
         reason != program_unreachable;
}

}  // namespace

risk::Parties parties_of(const Card& card, base::TenantId tenant) {
  return {tenant.number, card.program.number, card.customer.number, card.id.number};
}

risk::Facts nature_of(const CardEvent& first, base::Currency currency) {
  using enum EntryMode;
  const Message& message = first.message;
  const EntryMode mode = message.entry_mode;
  risk::Facts facts{
      .operation = static_cast<std::uint8_t>(message.operation),
      .entry_mode = static_cast<std::uint8_t>(mode),
      .traits = traits_of(first),
      .card_was_read = mode == stripe || mode == chip || mode == contactless || mode == fallback,
      .pin_passed = has_passed(first.checks.pin),
      .category = message.merchant_category,
      .country = message.merchant_country,
      .merchant_currency = message.amount.currency,
      .acquirer = message.name.acquirer,
      .merchant = message.merchant_id.view(),
      .currency = currency};
  if (message.cashback > 0 && !is_all_cash(message)) split_cashback(message, facts);
  return facts;
}

std::optional<risk::Facts> facts_of(const CardEvent& request, const CardEvent& first,
                                    std::int64_t before, base::Currency currency) {
  const Message& message = request.message;
  if (request.follows ? request.position.credit : is_credit(message.operation)) return std::nullopt;
  auto amount = amount_in(currency, message);
  if (message.operation == Operation::balance_inquiry) amount = 0;
  if (!amount) return std::nullopt;
  risk::Facts facts = nature_of(first, currency);
  facts.is_follow_up = static_cast<bool>(request.follows);
  facts.pin_passed = facts.pin_passed || has_passed(request.checks.pin);
  facts.before = before;
  facts.total = std::max(*amount, request.rules.amount);
  if (request.type == EventType::increment) facts.total += before;
  if (facts.is_follow_up && facts.total <= before) return std::nullopt;
  return facts;
}

bool reached_rules(const CardEvent& request) {
  using enum Reason;
  const Reason reason = request.answer.reason;
  return request.rules.version || !is_decline(reason) || reason == insufficient_funds ||
         reason == balance_limit || reason == declined_by_program || reason == program_unreachable;
}

PastEvent as_past(const CardEvent& event) {
  return {event.at, event.id, event.amends, event.rules.version, spent_in(event.position)};
}

Shifts shifts_of(const PastEvent& event, std::int64_t before,
                 base::FunctionRef<PastEvent(EventId)> read) {
  Shifts shifts;
  if (event.spent > before) {
    shifts.push_back({event.at, event.id.number, event.version, before, event.spent});
  }
  if (event.spent >= before) return shifts;
  // Each part of the total belongs to the newest event that rose through it.
  std::int64_t top = before;
  for (PastEvent one = read(event.amends); top > event.spent;) {
    const PastEvent earlier = one.amends ? read(one.amends) : PastEvent{};
    const std::int64_t bottom = std::max(earlier.spent, event.spent);
    if (bottom < top) shifts.push_back({one.at, one.id.number, one.version, top, bottom});
    top = std::min(top, bottom);
    one = earlier;
  }
  return shifts;
}

risk::Effect effect_of(const CardEvent& event, const Shifts& shifts) {
  const Reason reason = event.answer.reason;
  const bool is_accepted = is_approval(reason) || reason == Reason::advice_accepted;
  const bool begins = !event.follows && !is_credit(event.message.operation);
  return {.now = event.at,
          .is_attempt = begins && is_asked(event) &&
                        (is_own_fault(reason) ||
                         (is_accepted && event.message.operation != Operation::balance_inquiry)),
          .failed = is_own_fault(reason),
          .opens = begins && is_approval(reason),
          .proves_pin = is_approval(reason) && has_passed(event.checks.pin),
          .shifts = {shifts.data(), shifts.size()}};
}

Reason reason_for(risk::Verdict verdict) {
  switch (verdict) {
    case risk::Verdict::pin_required: return Reason::pin_required;
    case risk::Verdict::over_count_limit: return Reason::over_count_limit;
    case risk::Verdict::over_amount_limit: return Reason::over_amount_limit;
    case risk::Verdict::suspected_fraud: return Reason::suspected_fraud;
    case risk::Verdict::not_permitted: return Reason::not_permitted;
    case risk::Verdict::passed: break;
  }
  return Reason::none;
}

}  // namespace issuing
