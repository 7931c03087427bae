#include <algorithm>

#include "issuing/fees.hpp"
#include "issuing/handlers.hpp"
#include "issuing/rules.hpp"
#include "issuing/security.hpp"

namespace issuing {
namespace {

using Refusal = std::optional<Reason>;

/// Joins the open authorization that the request names, if it names one.
void join_open_authorization(const Case& on, Draft& draft) {
  const Message& message = draft.event.message;
  const CardEvent* original = find_open_authorization(on, message);
  if (original == nullptr) return;
  join(draft, *original, latest_in_transaction(on, *original));
  if (message.name.kind == Kind::authorization) {
    const bool replaces = message.amendment == Amendment::replacement;
    draft.event.type = replaces ? EventType::replacement : EventType::increment;
  }
}

Refusal check_overtaken(const Events& early) {
  for (const CardEvent* follow_up : early) {
    if (!follow_up->message.undoes()) return Reason::already_advised;
    if (follow_up->message.partial == PartialAmounts{}) return Reason::already_reversed;
  }
  return std::nullopt;
}

bool asks_nothing(const Message& message) {
  return message.amount.minor_units == 0 && message.billing.minor_units == 0;
}

Refusal check_operation(const CardEvent& event) {
  const Message& message = event.message;
  if (message.operation == Operation::unknown) return Reason::unsupported_operation;
  if (message.operation == Operation::balance_inquiry) return std::nullopt;
  const bool may_be_zero =
      event.follows ? event.type == EventType::increment : message.operation == Operation::purchase;
  if (asks_nothing(message) && !may_be_zero) return Reason::invalid_amount;
  if (message.amount.minor_units == 0 && !asks_nothing(message)) return Reason::invalid_amount;
  if (message.cashback > message.amount.minor_units) return Reason::invalid_amount;
  return std::nullopt;
}

/// Its payment may still be raised, completed and refunded.
bool is_second_use(const Case& on, const CardEvent& event) {
  return on.activity.is_spent && !event.follows && !is_credit(event.message.operation);
}

/// The first that fails wins. The card comes before the funds, so a dead card reveals no balance.
Refusal check(const Case& on, const Presented& presented, const Request& request,
              const Events& early, CardEvent& event) {
  if (request.late) return Reason::deadline_passed;
  if (on.card == nullptr) return Reason::unknown_card;
  if (const Refusal refusal = check_overtaken(early)) return refusal;
  if (const Refusal refusal = check_standing(presented, request, on.step.now())) return refusal;
  if (on.is_wallet_stopped()) return Reason::wallet_blocked;
  if (is_second_use(on, event)) return Reason::single_use_spent;
  if (const Refusal refusal = check_security(on, presented, request, event)) return refusal;
  return check_operation(event);
}

void answer_inquiry(const Case& on, Draft& draft) {
  const bool wants_balance = draft.event.message.operation == Operation::balance_inquiry;
  draft.event.type = EventType::inquiry;
  answer_without_effect(draft, wants_balance ? Reason::approved : Reason::verified);
  if (!wants_balance) return;
  const std::int64_t available =
      on.is_mirrored() ? on.tables.funding->cover(*on.wallet, draft.event, on.step).balance
                       : on.wallet->available();
  draft.event.answer.balances = {available + on.wallet->held, available, on.wallet->currency};
}

/// At the rate of `asked`, rounded down, so that the merchant is never promised more than is held.
Amounts resize(Amounts asked, std::int64_t wallet) {
  return {wallet,
          base::scale(asked.merchant, wallet, asked.account, base::Rounding::down).value_or(0)};
}

/// What can be given of a purchase that the funds do not cover. Cashback is never part of it.
std::optional<Amounts> partial_approval(const Message& message, Amounts asked, std::int64_t funds) {
  const bool is_purchase =
      message.operation == Operation::purchase || message.operation == Operation::cashback;
  if (!message.takes_partial_approval || !is_purchase || funds <= 0) return std::nullopt;
  const std::int64_t goods = asked.merchant - message.cashback;
  const std::int64_t for_goods =
      base::scale(asked.account, goods, asked.merchant, base::Rounding::up).value_or(0);
  const Amounts given = for_goods <= funds ? Amounts{for_goods, goods} : resize(asked, funds);
  return given.merchant > 0 ? std::optional(given) : std::nullopt;
}

void take(const Case& on, Amounts amounts, Draft& draft) {
  const Message& message = draft.event.message;
  const base::Money merchant{amounts.merchant, message.amount.currency};
  if (draft.event.type == EventType::financial) {
    return set_posted(draft, *on.wallet, amounts.account, merchant);
  }
  const auto change = draft.event.type == EventType::increment ? add_pending : set_pending;
  change(draft, *on.wallet, amounts.account, merchant);
  // An increment restarts the clock that the first authorization chose, whatever its own flags.
  int days = hold_days(on.program->holds, message);
  if (draft.event.follows) {
    const CardEvent& first = on.step.at(on.tables.events, EventId{draft.event.follows.number});
    days = std::max(days, hold_days(on.program->holds, first.message));
  }
  start_clock(draft, days);
}

Funding::Cover cover_of(const Case& on, const CardEvent& event) {
  if (!on.is_mirrored() || is_credit(event.message.operation)) {
    return {.spendable = on.wallet->available()};
  }
  return on.tables.funding->cover(*on.wallet, event, on.step);
}

void decide_funds(const Case& on, Draft& draft) {
  CardEvent& event = draft.event;
  const Message& message = event.message;
  const auto amount = amount_in(on.wallet->currency, message);
  if (!amount) return answer_without_effect(draft, Reason::currency_mismatch);
  Amounts asked{*amount, message.amount.minor_units};
  if (event.type == EventType::authorization) {
    const auto at_pump = fuel_hold(on.program->holds, message, on.wallet->currency);
    if (at_pump && *at_pump > asked.account) asked = resize(asked, *at_pump);
  }

  // A new total may use what the transaction already holds, even in an overdrawn wallet.
  const std::int64_t own = event.type == EventType::increment ? 0 : draft.before.held();
  const Funding::Cover cover = cover_of(on, event);
  if (cover.refusal != Reason::none) return answer_without_effect(draft, cover.refusal);
  const std::int64_t free = std::max<std::int64_t>(cover.spendable, 0);
  const std::int64_t funds =
      affordable(on, draft, asked.account, own + std::min(free, on.referred.value_or(free)));
  if (is_credit(message.operation) || asked.account <= funds) {
    event.answer = {.reason = Reason::approved};
    return take(on, asked, draft);
  }
  const auto given = partial_approval(message, asked, funds);
  if (!given) {
    if (on.is_mirrored()) {
      on.tables.funding->fall_short(*on.wallet, event, with_fee(on, draft, asked.account) - own,
                                    on.step);
    }
    return answer_without_effect(draft, Reason::insufficient_funds);
  }
  event.answer = {.reason = Reason::partly_approved,
                  .approved = given->merchant,
                  .approved_billing = given->account};
  take(on, *given, draft);
}

}  // namespace

ApprovalCode new_approval_code(tables::Step& step) {
  constexpr std::string_view symbols = "0123456789ABCDEFGHJKLMNPQRSTUVWX";  // No I or O.
  std::array<char, ApprovalCode::capacity> code{};
  std::uint64_t bits = step.random();
  for (char& symbol : code)
    symbol = symbols[std::exchange(bits, bits / symbols.size()) % symbols.size()];
  if (code == decltype(code){'0', '0', '0', '0', '0', '0'})
    code.back() = '1';  // That means "none".
  return std::string_view(code.data(), code.size());
}

void authorize(const Case& on, const Presented& presented, const Request& request,
               const Events& early, Draft& draft) {
  CardEvent& event = draft.event;
  const Message& message = event.message;
  if (on.card != nullptr) join_open_authorization(on, draft);
  if (const Refusal refusal = check(on, presented, request, early, event)) {
    // So that a reversal of this request reaches what the network's advice did in its place.
    if (refusal == Reason::already_advised && !event.follows) {
      const auto advice =
          std::ranges::find_if(early, [](auto* one) { return !one->message.undoes(); });
      join(draft, **advice, latest_in_transaction(on, **advice));
    }
    const bool is_guess = refusal == Reason::expiry_mismatch || refusal == Reason::cvv_wrong ||
                          refusal == Reason::cvv2_wrong;
    const bool has_rules = on.tables.risk.in_use() != nullptr;
    const Refusal disguised = is_guess && has_rules ? check_card_testing(on, draft) : std::nullopt;
    return answer_without_effect(draft, disguised.value_or(*refusal));
  }
  if (on.tables.risk.in_use() != nullptr) {
    if (const Refusal refusal = check_rules(on, draft))
      return answer_without_effect(draft, *refusal);
  }
  const bool is_inquiry =
      message.operation == Operation::balance_inquiry || (asks_nothing(message) && !event.follows);
  is_inquiry ? answer_inquiry(on, draft) : decide_funds(on, draft);
  if (is_approval(event.answer.reason)) event.answer.approval_code = new_approval_code(on.step);
}

}  // namespace issuing
