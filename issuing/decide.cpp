#include "issuing/decide.hpp"

#include <algorithm>

#include "issuing/handlers.hpp"
#include "ledger/ledger.hpp"

namespace issuing {
namespace {

std::uint32_t stranger_of(const hsm::Fingerprint& card) {
  std::uint32_t bits = 0;
  for (const char byte : std::span(card.digest).first(4))
    bits = bits << 8U | static_cast<std::uint8_t>(byte);
  return bits;
}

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

}  // namespace

Decision decide(Tables& tables, const Request& request, tables::Step& step) {
  const Message& message = request.message;
  Case on = open_case(tables, find_card(tables, request.card), stranger_of(request.card), step);
  const Repeat repeat = find_any_repeat(on, request);
  if (repeat.first_copy != nullptr) {
    Answer answer = repeat.first_copy->answer;
    if (answer.reason == Reason::hold_imported) answer.reason = Reason::approved;
    return {answer, repeat.first_copy->transaction(), true};
  }

  Draft draft = begin_draft(on, type_of(message));
  draft.event.message = message;
  draft.event.source = request.source;
  if (on.card == nullptr) draft.event.last_digits = request.last_digits;
  Events early;
  if (repeat.key_is_taken) {
    answer_without_effect(draft, Reason::duplicate_mismatch);
  } else if (message.undoes()) {
    reverse(on, draft);
  } else {
    early = find_early_follow_ups(on, message);
    is_request(message.name.kind) ? authorize(on, request, early, draft)
                                  : apply_advice(on, early, draft);
  }
  record(on, draft);
  if (!is_decline(draft.event.answer.reason)) apply_early_reversals(on, early, draft.event.id);
  return {draft.event.answer, draft.event.transaction()};
}

[[gnu::flatten]] void prefetch(const Tables& tables, const Request& request, int stage) {
  if (stage == 0) return tables.card_index.prefetch(request.card.digest);
  const CardIndex* entry = tables.card_index.find(request.card.digest);
  if (entry == nullptr) return;
  if (stage == 1) {
    tables.cards.prefetch(entry->card);
    tables.activity.prefetch(entry->card);
  } else {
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
