#include "issuing/decide.hpp"

#include <algorithm>

#include "issuing/handlers.hpp"
#include "issuing/refer.hpp"
#include "issuing/security.hpp"
#include "ledger/ledger.hpp"
#include "risk/engine.hpp"

namespace issuing {
namespace {

EventType type_of(const Message& message) {
  if (message.undoes()) return EventType::reversal;
  switch (message.name.kind) {
    case Kind::authorization_advice: return EventType::advice;
    case Kind::financial: return EventType::financial;
    case Kind::financial_advice: return EventType::completion;
    default: return EventType::authorization;
  }
}

Repeat find_any_repeat(const Case& on, const Request& request) {
  const Repeat repeat = find_repeat(on, request.message);
  if (repeat.first_copy != nullptr || on.card == nullptr ||
      request.message.name.kind != Kind::financial_advice) {
    return repeat;
  }
  // Its first copy may have gone to suspense, before the card was loaded.
  const Case stranger = open_case(on.tables, nullptr, stranger_of(request.card), on.step);
  return {find_repeat(stranger, request.message).first_copy, repeat.key_is_taken};
}

/// Gives a reversal that came first the effect that it would have had coming second.
void apply_early_reversals(Case& on, const Events& early, EventId original) {
  for (const CardEvent* reversal : early) {
    if (!is_reversal(reversal->message.name.kind)) continue;
    Draft draft = begin_draft(on, EventType::reversal);
    draft.event.source = reversal->source;
    reverse(on, reversal->message, {&on.step.at(on.tables.events, original), true}, draft);
    record(on, draft);
  }
}

bool has_its_transaction(const Case& on, const Message& message) {
  if (find_repeat(on, message).first_copy != nullptr) return true;
  return is_request(message.name.kind) ? find_open_authorization(on, message) != nullptr
                                       : find_original(on, message).event != nullptr;
}

/// A token that has moved to a replacement card still has transactions on the cards before.
const Card* card_for(Tables& tables, const Presented& presented, const Message& message,
                     tables::Step& step) {
  if (!presented.by_token_number || !presented.token->previous_card) return presented.card;
  for (CardId id = presented.card->id; id; id = step.at(tables.card_profiles, id).replaces) {
    const Card* card = &tables.cards.at(id);
    if (has_its_transaction(open_case(tables, card, 0, step), message)) return card;
  }
  return presented.card;
}

Draft draft_for(const Case& on, const Presented& presented, const Request& request) {
  Draft draft = begin_draft(on, type_of(request.message));
  CardEvent& event = draft.event;
  event.message = request.message;
  event.source = request.source;
  event.checks = settled_checks(on, presented, request);
  event.referral = request.referral;
  if (presented.token != nullptr) event.token = presented.token->id;
  if (on.card == nullptr) event.last_digits = request.last_digits;
  return draft;
}

Decision answer_again(const CardEvent& first_copy) {
  Answer answer = first_copy.answer;
  if (answer.reason == Reason::hold_imported) answer.reason = Reason::approved;
  return {answer, first_copy.transaction(), true};
}

Decision decide_afresh(Tables& tables, const Request& request, const Returned& returned,
                       std::span<const ledger::Movement> other_side, tables::Step& step) {
  const Message& message = request.message;
  const Presented presented = find_presented(tables, request);
  Case on = open_case(tables, card_for(tables, presented, message, step), stranger_of(request.card),
                      step);
  on.referred = returned.reserved;
  on.pledge = returned.pledge;
  on.other_side = other_side;
  const bool is_on_us = message.on_us != 0;
  const Repeat repeat = is_on_us ? Repeat{} : find_any_repeat(on, request);
  if (repeat.first_copy != nullptr) return answer_again(*repeat.first_copy);
  if (auto waiting = find_open_referral(on, request)) return *std::move(waiting);

  Draft draft = draft_for(on, presented, request);
  Events early;
  if (repeat.key_is_taken) {
    answer_without_effect(draft, Reason::duplicate_mismatch);
  } else if (message.undoes()) {
    reverse(on, draft);
  } else if (early = is_on_us ? Events{} : find_early_follow_ups(on, message);
             !is_request(message.name.kind)) {
    apply_advice(on, early, draft);
  } else {
    authorize(on, presented, request, early, draft);
    if (is_approval(draft.event.answer.reason)) {
      if (auto question = refer(on, request, draft)) return *std::move(question);
    }
    if (on.card != nullptr) move_counters(on, presented, request, draft.event);
  }
  record(on, draft);
  if (!is_decline(draft.event.answer.reason)) apply_early_reversals(on, early, draft.event.id);
  return {draft.event.answer, draft.event.transaction()};
}

}  // namespace

Decision decide(Tables& tables, const Request& request, tables::Step& step,
                std::span<const ledger::Movement> other_side) {
  const Returned returned =
      request.referral.id ? close_referral(tables, request, step) : Returned{};
  Decision decision = decide_afresh(tables, request, returned, other_side, step);
  if (returned.pledge) tables.funding->end_pledge(returned.pledge, step);
  return decision;
}

[[gnu::flatten]] void prefetch(const Tables& tables, const Request& request, int stage) {
  if (stage == 0) return tables.card_index.prefetch(request.card.digest);
  const CardIndex* entry = tables.card_index.find(request.card.digest);
  if (entry == nullptr) return;
  const bool has_rules = tables.risk.in_use() != nullptr;
  if (stage == 1) {
    if (has_rules) risk::prefetch_counters(tables.risk, entry->card.number);
    tables.cards.prefetch(entry->card);
    tables.activity.prefetch(entry->card);
    if (request.checks != Checks{}) tables.credentials.prefetch(entry->card);
  } else {
    if (has_rules) risk::prefetch_buckets(tables.risk, entry->card.number);
    tables.ledger.accounts.prefetch(account_of(tables.cards.at(entry->card).wallet));
  }
}

base::Result<TransactionId> import_hold(Tables& tables, const hsm::Fingerprint& card,
                                        const Message& message, base::Instant authorized,
                                        std::optional<base::Instant> expires, tables::Step& step) {
  namespace chrono = std::chrono;
  using base::ErrorCode;
  Case on = open_case(tables, find_card(tables, card), 0, step);
  if (on.card == nullptr) return base::fail(ErrorCode::not_found, "pan", "there is no such card");
  const std::int64_t amount = amount_in(on.wallet->currency, message).value_or(0);
  if (amount <= 0) {
    return base::fail(ErrorCode::invalid_value, "amount",
                      "must be positive, in the wallet's currency");
  }
  if (amount > ledger::max_balance - on.wallet->held) {
    return base::fail(ErrorCode::limit_exceeded, "amount",
                      "the wallet's holds would pass their limit");
  }

  Draft draft = begin_draft(on, EventType::import);
  draft.event.message = message;
  draft.event.message.name.kind = Kind::authorization;
  draft.event.answer = {.reason = Reason::hold_imported, .approval_code = message.approval_code};
  set_pending(draft, *on.wallet, amount, message.amount);
  const base::Instant end =
      expires.value_or(authorized + chrono::days(hold_days(on.program->holds, message)));
  const auto days_left = chrono::ceil<chrono::days>(end - step.now()).count();
  start_clock(draft,
              static_cast<int>(std::clamp<std::int64_t>(days_left, 1, HoldPolicy::max_days)));
  record(on, draft);
  return draft.event.transaction();
}

}  // namespace issuing
