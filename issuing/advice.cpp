#include <algorithm>

#include "issuing/handlers.hpp"
#include "ledger/ledger.hpp"

namespace issuing {
namespace {

/// Whether a financial advice belongs to a transaction that has posted already. It does if it
/// stands in for that very posting, or changes it; another completion of the authorization does
/// not.
bool replaces_posting(const Message& advice, Original original) {
  const Message& posted = original.event->message;
  if (original.by_name) return is_financial(posted.name.kind);
  return posted.name.kind == Kind::financial && posted.reference == advice.reference &&
         posted.terminal == advice.terminal && posted.merchant_id == advice.merchant_id;
}

/// The advice's amount in the currency of `account`, by the transaction's own rate if need be.
std::optional<std::int64_t> amount_for(const ledger::Account& account, const Message& message,
                                       const Position& before) {
  if (const auto amount = amount_in(account.currency, message)) return amount;
  if (!before.account || before.merchant_amount.currency != message.amount.currency)
    return std::nullopt;
  const auto converted = base::scale(message.amount.minor_units, before.pending + before.posted,
                                     before.merchant_amount.minor_units, base::Rounding::half_up);
  return converted > 0 && converted <= base::max_amount ? converted : std::nullopt;
}

void join_original(const Case& on, const Events& early, Draft& draft) {
  const Message& message = draft.event.message;
  Original original = find_original(on, message);
  if (original.event == nullptr && message.name.kind == Kind::authorization_advice) {
    const auto completion = std::ranges::find(early, EventType::completion, &CardEvent::type);
    if (completion != early.end()) original = {*completion, true};
  }
  if (original.event == nullptr) original.event = find_force_post(on, message);
  draft.event.awaits_original = original.event == nullptr;
  if (original.event == nullptr) return;
  const CardEvent& latest = latest_in_transaction(on, *original.event);
  if (is_financial(message.name.kind) && latest.position.captured && !latest.position.presented &&
      !replaces_posting(message, original)) {
    draft.event.original = original.event->id;
    return;
  }
  join(draft, *original.event, latest);
}

void hold(const Case& on, const ledger::Account& account, std::int64_t amount, Draft& draft) {
  const Message& message = draft.event.message;
  const bool is_open = draft.before.status == Status::pending;
  if (draft.before.captured || (amount == 0 && !is_open)) {
    return answer_without_effect(draft, Reason::advice_accepted);
  }
  const bool adds = is_open && message.amendment == Amendment::increment;
  (adds ? add_pending : set_pending)(draft, account, amount, message.amount);
  if (adds || !is_open) start_clock(draft, hold_days(on.program->holds, message));
}

/// The network will settle it whatever we say, so it is booked where someone will look at it.
void post_to_suspense(const Case& on, Draft& draft) {
  const Message& message = draft.event.message;
  const base::Money amount = message.billing.minor_units > 0 ? message.billing : message.amount;
  if (draft.before.account) {
    draft.event.follows = {};
    draft.event.amends = {};
    draft.event.position = draft.before = {};
  }
  if (amount.minor_units == 0 || amount.currency == base::Currency::none) {
    return answer_without_effect(draft, Reason::advice_not_applied);
  }
  const ledger::AccountId suspense = ledger::system_account(
      on.tables.ledger, {draft.event.tenant, ledger::Role::card_suspense, amount.currency},
      on.step);
  set_posted(draft, on.tables.ledger.accounts.at(suspense), amount.minor_units, message.amount);
  draft.event.answer.reason = Reason::advice_in_suspense;
}

void move(const Case& on, Draft& draft) {
  const Message& message = draft.event.message;
  if (message.operation == Operation::balance_inquiry || draft.before.presented) {
    return answer_without_effect(draft, Reason::advice_accepted);
  }
  if (message.operation == Operation::unknown && !draft.before.account) {
    return answer_without_effect(draft, Reason::advice_not_applied);
  }
  const ledger::Account* account =
      draft.before.account ? &on.tables.ledger.accounts.at(draft.before.account) : on.wallet;
  const auto amount =
      account != nullptr ? amount_for(*account, message, draft.before) : std::nullopt;
  draft.event.answer = {.reason = Reason::advice_accepted};
  if (!is_financial(message.name.kind)) {
    return amount ? hold(on, *account, *amount, draft)
                  : answer_without_effect(draft, Reason::advice_not_applied);
  }
  if (!amount) return post_to_suspense(on, draft);
  if (*amount == 0 && !draft.before.account)
    return answer_without_effect(draft, Reason::advice_accepted);
  set_posted(draft, *account, *amount, message.amount);
}

}  // namespace

void apply_advice(const Case& on, const Events& early, Draft& draft) {
  join_original(on, early, draft);
  base::Currency& currency = draft.event.message.amount.currency;
  if (currency == base::Currency::none) currency = draft.before.merchant_amount.currency;
  move(on, draft);
  const ApprovalCode& given = draft.event.message.approval_code;
  draft.event.answer.approval_code = given.empty() ? new_approval_code(on.step) : given;
}

}  // namespace issuing
