#include "issuing/on_us.hpp"

#include "issuing/draft.hpp"
#include "issuing/fees.hpp"
#include "issuing/matching.hpp"
#include "issuing/presented.hpp"

namespace issuing {
namespace {

std::int64_t taken_by(const Position& position) {
  return position.credit ? -position.posted
                         : position.posted + position.posted_charge().total() + position.held();
}

std::optional<Reason> check_rise(const Case& on, const Draft& draft) {
  const std::int64_t more = taken_by(draft.event.position) - taken_by(draft.before);
  if (more <= 0) return std::nullopt;
  // A mirror's money is safe only as far as a request has secured it.
  if (on.is_mirrored() || on.card->status != CardStatus::active) return Reason::not_permitted;
  if (on.is_wallet_stopped()) return Reason::wallet_blocked;
  if (on.wallet->available() < more) return Reason::insufficient_funds;
  return std::nullopt;
}

}  // namespace

base::TenantId issuer_of(const Tables& tables, const Request& request) {
  const Card* card = find_presented(tables, request).card;
  return card != nullptr ? tables.programs.at(card->program).tenant : base::TenantId{};
}

Reason change_on_us(Tables& tables, const OnUsChange& change, tables::Step& step) {
  const CardEvent& first = step.at(tables.events, EventId{change.transaction.number});
  Case on = open_case(tables, &tables.cards.at(first.card), 0, step);
  on.other_side = change.other_side;
  const bool undoes = change.posted == 0;
  Draft draft = begin_draft(on, undoes ? EventType::reversal : EventType::completion);
  join(draft, first, latest_in_transaction(on, first));

  CardEvent& event = draft.event;
  event.source = first.source;
  event.message = first.message;
  event.message.name.kind = undoes ? Kind::reversal_advice : Kind::financial_advice;
  event.answer = {undoes ? Reason::reversed : Reason::advice_accepted, first.answer.approval_code};
  if (change.holds_again && !on.is_mirrored()) {
    event.position.posted = 0;
    event.position.captured = false;
    set_pending(draft, *on.wallet, draft.before.posted, draft.before.merchant_amount);
    start_clock(draft, hold_days(on.program->holds, first.message));
  } else if (undoes) {
    event.position.pending = event.position.posted = 0;
    event.position.status = Status::reversed;
  } else {
    event.message.amount.minor_units = change.posted;
    set_posted(draft, *on.wallet, change.posted, event.message.amount);
  }
  price(on, draft);
  if (const auto refusal = change.is_forced ? std::nullopt : check_rise(on, draft)) return *refusal;
  record(on, draft);
  return event.answer.reason;
}

}  // namespace issuing
