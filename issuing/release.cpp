#include "issuing/release.hpp"

#include "issuing/matching.hpp"

namespace issuing {

base::Result<EventId> release_hold(Tables& tables, const CardEvent& first, tables::Step& step) {
  const auto not_pending = [] {
    return base::fail(base::ErrorCode::conflict, "status", "the transaction is not pending");
  };
  if (!first.card) return not_pending();
  Case on = open_case(tables, &tables.cards.at(first.card), 0, step);
  const CardEvent& latest = latest_in_transaction(on, first);
  if (latest.position.status != Status::pending) return not_pending();
  Draft draft = begin_draft(on, EventType::release);
  join(draft, first, latest);
  draft.event.answer.reason = Reason::hold_released;
  draft.event.position.pending = 0;
  draft.event.position.status = Status::expired;
  record(on, draft);
  return draft.event.id;
}

}  // namespace issuing
