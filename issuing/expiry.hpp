#pragma once

#include <vector>

#include "issuing/event.hpp"

// Holds of one length expire in the order that they were placed, so each length needs only a cursor
// over the events. To expire what is due: `find_due` off the writer, `expire` for each of its
// events, and then `advance`. Any of them may be repeated after a crash.
namespace issuing {

/// Events from `next` to `last` may have started a clock of `id` days that is still running.
struct ExpiryQueue {
  static constexpr tables::Spec spec{94, "expiry_queues", tables::Residency::resident, true};
  std::uint8_t id = 0;
  EventId next;
  EventId last;

  static auto fields(auto& self) { return std::tie(self.next, self.last); }
};

struct DueHolds {
  std::uint8_t days = 0;
  std::vector<EventId> events;
  EventId next;          ///< Where that queue's cursor goes afterwards.
  bool is_full = false;  ///< The slice ended at its bound, so more may be due.
};

/// A bounded slice from each queue that can move.
[[nodiscard]] std::vector<DueHolds> find_due(const tables::Reader& stored, base::Instant now);

/// Releases the transaction of a due event, if it is still pending and its clock was not restarted.
void expire(Tables& tables, EventId event, tables::Step& step);

void advance(Tables& tables, const DueHolds& done, tables::Step& step);

/// For an event with `hold_days`.
void queue_for_expiry(Tables& tables, const CardEvent& event, tables::Step& step);

}  // namespace issuing
