#pragma once

#include "issuing/event.hpp"
#include "risk/buckets.hpp"

// Inside issuing/: events as risk/ sees them. Live decisions, explanations and back-tests all use
// these, and so agree.
namespace issuing {

[[nodiscard]] risk::Parties parties_of(const Card& card, base::TenantId tenant);

/// What a transaction takes from its wallet, held or posted.
[[nodiscard]] inline std::int64_t spent_in(const Position& position) {
  return position.credit ? 0 : position.pending + position.posted;
}

/// A request that the network sent, which alone can be declined.
[[nodiscard]] inline bool is_asked(const CardEvent& event) {
  return is_request(event.message.name.kind) && event.type != EventType::import;
}

/// What sort of payment a transaction is. Its first event settles that for good, since follow-ups
/// leave much out. The result points into `first`, and has no `before` or `total`.
[[nodiscard]] risk::Facts nature_of(const CardEvent& first, base::Currency currency);

/// The same with what a request asks for. Empty if rules do not judge it: a credit, a follow-up
/// that raises nothing, or one with no amount in the wallet's currency.
[[nodiscard]] std::optional<risk::Facts> facts_of(const CardEvent& request, const CardEvent& first,
                                                  std::int64_t before, base::Currency currency);

/// For a request: whether it passed every check that comes before the rules.
[[nodiscard]] bool reached_rules(const CardEvent& request);

/// What giving back needs to know of an earlier event.
struct PastEvent {
  base::Instant at;
  EventId id;
  EventId amends;
  risk::RevisionId version;  ///< None if nothing counted it.
  std::int64_t spent = 0;
};
[[nodiscard]] PastEvent as_past(const CardEvent& event);

using Shifts = boost::container::small_vector<risk::Shift, 2>;

/// How `event` moved its transaction's total from `before`. A fall takes back the newest rises.
[[nodiscard]] Shifts shifts_of(const PastEvent& event, std::int64_t before,
                               base::FunctionRef<PastEvent(EventId)> read);

/// It points into `shifts`.
[[nodiscard]] risk::Effect effect_of(const CardEvent& event, const Shifts& shifts);

[[nodiscard]] Reason reason_for(risk::Verdict verdict);

}  // namespace issuing
