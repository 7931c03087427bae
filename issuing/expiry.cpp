#include "issuing/expiry.hpp"

#include "issuing/matching.hpp"
#include "issuing/transactions.hpp"

namespace issuing {
namespace {

constexpr std::size_t max_events_read = 50'000;
constexpr std::size_t max_holds_due = 1'000;

DueHolds scan(const tables::Reader& stored, const ExpiryQueue& queue, base::Instant now) {
  DueHolds due{.days = queue.id, .next = queue.next};
  std::size_t read = 0;
  stored.each<CardEvent>(queue.next, tables::Order::ascending, [&](const CardEvent& event) {
    if (event.id > queue.last || event.at + std::chrono::days(queue.id) > now) return false;
    due.next = {event.id.number + 1};
    // Nearly every hold is completed or reversed in time, and the writer need not hear of those.
    if (event.hold_days == queue.id) {
      const auto transaction = find_transaction(stored, event.transaction());
      if (transaction && transaction->last.position.status == Status::pending)
        due.events.push_back(event.id);
    }
    due.is_full = ++read == max_events_read || due.events.size() == max_holds_due;
    return !due.is_full;
  });
  return due;
}

}  // namespace

std::vector<DueHolds> find_due(const tables::Reader& stored, base::Instant now) {
  std::vector<DueHolds> found;
  stored.all<ExpiryQueue>([&](const ExpiryQueue& queue) {
    DueHolds due = scan(stored, queue, now);
    if (due.next != queue.next) found.push_back(std::move(due));
  });
  return found;
}

void expire(Tables& tables, EventId event, tables::Step& step) {
  const CardEvent& started = step.at(tables.events, event);
  Case on = open_case(tables, &tables.cards.at(started.card), 0, step);
  const CardEvent& latest = latest_in_transaction(on, started);
  if (latest.position.status != Status::pending ||
      latest.position.expires > started.position.expires)
    return;
  Draft draft = begin_draft(on, EventType::expiry);
  join(draft, started, latest);
  draft.event.answer.reason = Reason::hold_expired;
  draft.event.position.pending = 0;
  draft.event.position.status = Status::expired;
  record(on, draft);
}

void advance(Tables& tables, const DueHolds& done, tables::Step& step) {
  const ExpiryQueue* queue = tables.expiry_queues.find(done.days);
  if (queue == nullptr || done.next <= queue->next) return;
  if (done.next > queue->last) return step.erase(tables.expiry_queues, done.days);
  step.put(tables.expiry_queues, ExpiryQueue{done.days, done.next, queue->last});
}

void queue_for_expiry(Tables& tables, const CardEvent& event, tables::Step& step) {
  const ExpiryQueue* queue = tables.expiry_queues.find(event.hold_days);
  step.put(tables.expiry_queues,
           ExpiryQueue{event.hold_days, queue != nullptr ? queue->next : event.id, event.id});
}

}  // namespace issuing
