#include "issuing/presentment_match.hpp"

#include <boost/container/flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace issuing {
namespace {

constexpr std::size_t max_clue_events = 64;
/// A search gives up after so many that show its clue, fitting or not. Offline terminals give all
/// their sales one approval code, and each record would otherwise read all those before it.
constexpr std::size_t max_alike_events = 256;

bool both_give(std::string_view a, std::string_view b) { return !a.empty() && a == b; }

bool differ(std::string_view a, std::string_view b) { return !a.empty() && !b.empty() && a != b; }

bool has_same_code(const Message& sale, const CardEvent& event) {
  return both_give(sale.approval_code.view(), event.answer.approval_code.view());
}

bool has_same_reference(const Message& sale, const CardEvent& event) {
  return both_give(sale.reference.view(), event.message.reference.view());
}

/// Ids of different lengths are of different kinds, and say nothing about each other. Nor does the
/// date after a network's reference, which a cut-over can move between the message and the file.
bool are_of_two_sales(std::string_view a, std::string_view b) {
  constexpr std::size_t reference_size = 9;
  constexpr std::size_t dated_size = reference_size + 4;
  const std::size_t telling = a.size() == dated_size ? reference_size : a.size();
  return a.size() == b.size() && a.substr(0, telling) != b.substr(0, telling);
}

/// One way to match.
struct Lookup {
  const Presentment& presentment;
  MatchRule rule;
  Clue clue;
  std::string_view text;

  [[nodiscard]] bool is_fallback() const { return clue != Clue::trace_id; }

  [[nodiscard]] bool is_shown_by(const CardEvent& event) const {
    if (!is_fallback()) return event.message.trace_id.view() == text;
    return clue == Clue::approval_code ? has_same_code(presentment.sale, event)
                                       : has_same_reference(presentment.sale, event);
  }

  /// Of an event that shows the clue.
  [[nodiscard]] bool fits(const CardEvent& event) const {
    const Message& sale = presentment.sale;
    const Message& seen = event.message;
    if (event.type == EventType::inquiry || event.type == EventType::clearing_reversal ||
        seen.undoes() || event.position.credit != is_credit(sale.operation)) {
      return false;
    }
    if (!is_fallback()) return true;
    if (are_of_two_sales(sale.trace_id.view(), seen.trace_id.view())) return false;
    if (!differ(sale.merchant_id.view(), seen.merchant_id.view())) return true;
    return clue == Clue::approval_code && !differ(sale.reference.view(), seen.reference.view());
  }

  /// Whether a second clue agrees, so that no rival need be looked for.
  [[nodiscard]] bool is_confirmed_by(const CardEvent& event) const {
    return (clue != Clue::reference && has_same_reference(presentment.sale, event)) ||
           (!is_fallback() && has_same_code(presentment.sale, event));
  }
};

Events events_showing(const Case& on, const Lookup& lookup, std::size_t most) {
  Events found;
  std::size_t alike = 0;
  const auto keep = [&](const CardEvent& event) {
    if (!lookup.is_shown_by(event)) return true;
    if (lookup.fits(event)) found.push_back(&event);
    return found.size() < most && ++alike < max_alike_events;
  };
  on.tables.history.search(search_for(on, lookup.clue, hash_of_text(lookup.text), follow_up_window),
                           keep, on.step);
  return found;
}

bool has_its_amount(const Message& sale, const Position& position) {
  return position.pending + position.posted - position.cleared == sale.billing.minor_units ||
         position.merchant_amount == sale.amount;
}

auto fitness(const Message& sale, const Match& match) {
  const Position& position = match.latest->position;
  return std::tuple(readiness_of(position), has_same_code(sale, *match.event),
                    has_same_reference(sale, *match.event), has_its_amount(sale, position));
}

bool can_take(const Lookup& lookup, const Match& match, ledger::AccountId account) {
  const Presentment& presentment = lookup.presentment;
  const Position& position = match.latest->position;
  const std::int64_t amount = presentment.sale.billing.minor_units;
  if (position.account && position.account != account) return false;
  if (presentment.is_reversal) return position.cleared >= amount;
  if (!lookup.is_fallback() || presentment.part != Part::whole ||
      readiness_of(position) != Readiness::cleared) {
    return true;
  }
  // Codes and references come round again, so one alone does not make it a second presentment.
  return match.event->type != EventType::clearing &&
         (position.cleared == amount || lookup.is_confirmed_by(*match.event));
}

/// Of equals that have already been posted for this very amount, any will do: to match none would
/// charge the holder twice.
bool is_a_guess(const Message& sale, const Position& position) {
  return readiness_of(position) == Readiness::waiting &&
         (position.pending > 0 || !has_its_amount(sale, position));
}

Match best_match(const Case& on, const Lookup& lookup, const Events& events,
                 ledger::AccountId account) {
  const Message& sale = lookup.presentment.sale;
  Match best;
  bool is_tied = false;
  for (const CardEvent* event : events) {
    const Match match{event, &latest_in_transaction(on, *event), lookup.rule};
    if (!can_take(lookup, match, account)) continue;
    if (best.event == nullptr || fitness(sale, match) > fitness(sale, best)) {
      best = match;
      is_tied = false;
    } else if (match.latest != best.latest && fitness(sale, match) == fitness(sale, best)) {
      is_tied = true;
    }
  }
  return is_tied && is_a_guess(sale, best.latest->position) ? Match{.has_rival = true} : best;
}

Match match_by(const Case& on, const Lookup& lookup, ledger::AccountId account) {
  // Nearly always the newest is the one, and then the card's older events are never read.
  const Events newest = events_showing(on, lookup, 1);
  if (newest.empty()) return {};
  const Match first = best_match(on, lookup, newest, account);
  if (first.event != nullptr && readiness_of(first.latest->position) == Readiness::waiting &&
      lookup.is_confirmed_by(*first.event)) {
    return first;
  }
  return best_match(on, lookup, events_showing(on, lookup, max_clue_events), account);
}

/// The first event that memory lacks on the way to the one with its trace id; else none. Those on
/// the way whose money is in a mirror are added to `funded`.
EventId next_to_load(Tables& tables, const Presentment& presentment,
                     std::vector<TransactionId>& funded) {
  const Card* card = find_cleared_card(tables, presentment.card);
  const CardActivity* activity = card != nullptr ? tables.activity.find(card->id) : nullptr;
  if (activity == nullptr) return {};
  const bool is_mirrored = tables.ledger.accounts.at(account_of(card->wallet)).is_mirror;
  EventId id = activity->last_event;
  for (std::size_t seen = 0; id && seen < max_clue_events; ++seen) {
    const CardEvent* event = tables.events.peek(id).value_or(nullptr);
    if (event == nullptr) return id;
    if (is_mirrored && event->position.pending > 0) funded.push_back(event->transaction());
    if (both_give(presentment.sale.trace_id.view(), event->message.trace_id.view())) break;
    id = event->previous;
  }
  return {};
}

}  // namespace

Readiness readiness_of(const Position& position) {
  if (position.pending > 0 || position.posted > position.cleared) return Readiness::waiting;
  if (position.cleared > 0) return Readiness::cleared;
  return position.status == Status::expired || position.presented ? Readiness::lapsed
                                                                  : Readiness::undone;
}

Match find_match(const Case& on, const Presentment& presentment, ledger::AccountId account) {
  const Message& sale = presentment.sale;
  const Lookup lookups[] = {
      {presentment, MatchRule::link_id, Clue::trace_id, presentment.link_id.view()},
      {presentment, MatchRule::trace_id, Clue::trace_id, sale.trace_id.view()},
      {presentment, MatchRule::approval_code, Clue::approval_code, sale.approval_code.view()},
      {presentment, MatchRule::reference, Clue::reference, sale.reference.view()}};
  for (const Lookup& lookup : lookups) {
    const Match match = lookup.text.empty() ? Match{} : match_by(on, lookup, account);
    if (match.event != nullptr || match.has_rival) return match;
  }
  return {};
}

Standing find_standing(const Case& on, const Presentment& presentment, EventId first) {
  if (presentment.mark.arn == 0) return {};
  History::Search search = search_for(on, Clue::arn, presentment.mark.arn, follow_up_window);
  search.first = first;
  Standing standing;
  boost::container::flat_map<EventId, std::int64_t> reversed;
  std::size_t alike = 0;
  const auto consider = [&](const CardEvent& event) {
    if (event.clearing.arn != presentment.mark.arn) return true;
    if (++alike > max_alike_events) return false;
    if (is_credit(event.message.operation) != is_credit(presentment.sale.operation)) return true;
    const std::int64_t amount = event.message.billing.minor_units;
    if (event.type == EventType::clearing_reversal) {
      reversed[event.original] += amount;
    } else if (const auto undone = reversed.find(event.id); undone == reversed.end()) {
      standing = {&event, amount};
    } else if (undone->second < amount) {
      standing = {&event, amount - undone->second};
    }
    return standing.event == nullptr;
  };
  on.tables.history.search(search, consider, on.step);
  return standing;
}

bool has_uncleared_credit(const Case& on, base::Money amount) {
  boost::unordered_flat_set<std::uint64_t> seen;  // Only a transaction's newest event counts.
  EventId id = on.card != nullptr ? on.activity.last_event : EventId{};
  for (std::size_t left = max_alike_events; id && left > 0; --left) {
    const CardEvent& event = on.step.at(on.tables.events, id, [left](const CardEvent& one) mutable {
      return one.previous && --left > 0 ? std::optional(one.previous) : std::nullopt;
    });
    const Position& position = event.position;
    if (position.credit && seen.insert(event.transaction().number).second &&
        position.posted > position.cleared &&
        base::Money{position.posted - position.cleared, position.currency} == amount) {
      return true;
    }
    id = event.previous;
  }
  return false;
}

void load_for(Tables& tables, std::span<const Presentment* const> presentments,
              tables::Step& step) {
  std::vector<EventId> missing;
  std::vector<TransactionId> funded;
  boost::unordered_flat_set<std::uint64_t> wanted;
  for (const Presentment* presentment : presentments) {
    const EventId id = next_to_load(tables, *presentment, funded);
    if (!id) continue;
    missing.push_back(id);
    const std::string_view trace_id = presentment->sale.trace_id.view();
    if (!trace_id.empty()) wanted.insert(hash_of_text(trace_id));
  }
  step.load(tables.events, std::span<const EventId>(missing),
            [wanted = std::move(wanted)](const CardEvent& event) {
              const bool is_found = wanted.contains(hash_of_text(event.message.trace_id.view()));
              return is_found || !event.previous ? std::nullopt : std::optional(event.previous);
            });
  if (!funded.empty()) tables.funding->load(funded, step);
}

}  // namespace issuing
