#include "issuing/matching.hpp"

#include <algorithm>

namespace issuing {
namespace {

/// A fallback chooses among this many of the newest events that fit it.
constexpr std::size_t max_candidates = 64;

/// The least that `with_year` can have made of this time, for an event within the window.
std::uint64_t earliest(std::uint64_t sent, const Case& on) {
  return with_year(sent, on.step.now() - repeat_window);
}

/// Zero is "not given", and contradicts nothing.
bool agree(std::uint64_t a, std::uint64_t b) { return a == 0 || b == 0 || a == b; }

bool same_repeat_key(const Message& a, const Message& b) {
  return a.name.stan == b.name.stan && a.stamp() == b.stamp() && a.name.kind == b.name.kind &&
         a.name.acquirer == b.name.acquirer && a.terminal == b.terminal;
}

/// `b` is the newer.
bool same_content(const Message& a, const Message& b) {
  // Or else another cryptogram would be given the ARPC of this one's approval.
  if (b.chip_mark != 0 && b.chip_mark != a.chip_mark) return false;
  if (!is_reversal(a.name.kind)) {
    // An advice with no currency is stored with its original's.
    return a.amount.minor_units == b.amount.minor_units && a.operation == b.operation &&
           agree(static_cast<std::uint64_t>(a.amount.currency),
                 static_cast<std::uint64_t>(b.amount.currency));
  }
  return a.partial == b.partial && a.likely_original().stan == b.likely_original().stan &&
         (a.original ? a.original->kind : Kind::none) ==
             (b.original ? b.original->kind : Kind::none);
}

/// False if the follow-up says that its original was an authorization and this is financial, or
/// the other way round.
bool fits_named_kind(const Message& follow_up, const Message& candidate) {
  const Kind named = follow_up.original ? follow_up.original->kind : Kind::none;
  return named == Kind::none || is_reversal(named) ||
         is_financial(named) == is_financial(candidate.name.kind);
}

bool has_name(const Message& follow_up, const Message& candidate) {
  const MessageName& name = follow_up.likely_original();
  if (name.stan != candidate.name.stan || !agree(name.acquirer, candidate.name.acquirer) ||
      !fits_named_kind(follow_up, candidate)) {
    return false;
  }
  const bool same_terminal = follow_up.terminal == candidate.terminal;
  if (!follow_up.spells_out_original()) return name.sent == candidate.name.sent && same_terminal;
  return name.sent == candidate.name.sent || (name.sent == 0 && same_terminal);
}

bool has_reference(const Message& follow_up, const Message& candidate) {
  return !follow_up.reference.empty() && follow_up.reference == candidate.reference &&
         agree(follow_up.name.acquirer, candidate.name.acquirer);
}

/// For a terminal whose reversal reuses the trace number, and for a hold imported without its time.
bool has_stan(const Message& follow_up, const Message& candidate) {
  const MessageName& name = follow_up.likely_original();
  if (name.stan == 0 || name.stan != candidate.name.stan ||
      !agree(name.acquirer, candidate.name.acquirer) ||
      (follow_up.terminal != candidate.terminal && !candidate.terminal.empty())) {
    return false;
  }
  if (follow_up.spells_out_original() && candidate.name.sent == 0) return true;
  const bool other_reference = !follow_up.reference.empty() && !candidate.reference.empty() &&
                               follow_up.reference != candidate.reference;
  return is_reversal(follow_up.name.kind) && !other_reference &&
         follow_up.amount.minor_units == candidate.amount.minor_units;
}

bool has_amount(const Message& follow_up, const CardEvent& candidate) {
  const std::int64_t amount = follow_up.amount.minor_units;
  return amount == candidate.message.amount.minor_units ||
         amount == candidate.position.merchant_amount.minor_units;
}

bool same_direction(const Message& follow_up, const CardEvent& candidate) {
  return follow_up.operation == Operation::unknown ||
         is_credit(follow_up.operation) == candidate.position.credit;
}

bool can_be_original(const Message& follow_up, const CardEvent& candidate) {
  if (candidate.message.name.kind == Kind::none || candidate.message.undoes()) return false;
  // A refund shares its purchase's reference, but is a transaction of its own.
  return follow_up.undoes() || same_direction(follow_up, candidate);
}

/// A refund's reversal may carry the purchase's reference, and a declined attempt that of an
/// approved one. A reversal that spells out another trace number may be for an increment or a
/// completion that is still on its way. So a fallback must not contradict what else the message
/// says.
bool may_fall_back_to(const Message& follow_up, const CardEvent& candidate) {
  if (!same_direction(follow_up, candidate)) return false;
  if (!follow_up.undoes()) return true;
  const bool names_another = follow_up.spells_out_original() &&
                             !agree(follow_up.likely_original().stan, candidate.message.name.stan);
  if (names_another && !fits_named_kind(follow_up, candidate.message)) return false;
  const bool amount_matters = names_another || !is_reversal(follow_up.name.kind);
  return !amount_matters || follow_up.amount.minor_units == 0 || has_amount(follow_up, candidate);
}

/// A network may give all its stand-in approvals one code, so that joins two advices only if the
/// second completes the first.
bool has_approval_code(const Message& follow_up, const CardEvent& candidate) {
  if (candidate.answer.approval_code != follow_up.approval_code) return false;
  const Kind kind = candidate.message.name.kind;
  if (follow_up.undoes() || is_request(kind)) return true;
  return is_financial(follow_up.name.kind) && !is_financial(kind) &&
         follow_up.merchant_id == candidate.message.merchant_id;
}

/// An imported hold may lack any of these.
bool is_same_sale(const Message& a, const Message& b) {
  const auto number = [](auto value) { return static_cast<std::uint64_t>(value); };
  return agree(number(a.operation), number(b.operation)) &&
         agree(a.merchant_category, b.merchant_category) &&
         agree(number(a.merchant_country), number(b.merchant_country)) &&
         (a.merchant_id == b.merchant_id || a.merchant_id.empty() || b.merchant_id.empty());
}

/// Of two candidates the greater wins, and else the newer.
auto likeness(const Message& follow_up, const CardEvent& candidate) {
  const Message& message = candidate.message;
  return std::tuple(
      fits_named_kind(follow_up, message), follow_up.likely_original().stan == message.name.stan,
      follow_up.terminal == message.terminal, has_reference(follow_up, message),
      same_direction(follow_up, candidate), follow_up.undoes() && has_amount(follow_up, candidate),
      !is_decline(candidate.answer.reason), candidate.type != EventType::inquiry,
      candidate.type != EventType::increment);
}

const CardEvent* best_of(const Case& on, const Message& follow_up, const History::Search& search,
                         History::Visit fits) {
  const CardEvent* best = nullptr;
  std::size_t candidates = 0;
  const auto consider = [&](const CardEvent& event) {
    if (!can_be_original(follow_up, event) || !fits(event)) return true;
    if (best == nullptr || likeness(follow_up, event) > likeness(follow_up, *best)) best = &event;
    return ++candidates < max_candidates;
  };
  on.tables.history.search(search, consider, on.step);
  return best;
}

const CardEvent* find_by_fallback(const Case& on, const Message& message) {
  const CardEvent* found = nullptr;
  const auto attempt = [&](bool given, Clue clue, std::uint64_t hash, History::Visit fits) {
    if (found != nullptr || !given) return;
    found =
        best_of(on, message, search_for(on, clue, hash, follow_up_window),
                [&](const auto& event) { return fits(event) && may_fall_back_to(message, event); });
  };
  attempt(!message.reference.empty(), Clue::reference, hash_of_text(message.reference.view()),
          [&](const CardEvent& event) { return has_reference(message, event.message); });
  attempt(!message.approval_code.empty(), Clue::approval_code,
          hash_of_text(message.approval_code.view()),
          [&](const CardEvent& event) { return has_approval_code(message, event); });
  attempt(!message.trace_id.empty(), Clue::trace_id, hash_of_text(message.trace_id.view()),
          [&](const CardEvent& event) { return event.message.trace_id == message.trace_id; });
  attempt(is_reversal(message.name.kind) || message.spells_out_original(), Clue::stan,
          message.likely_original().stan,
          [&](const CardEvent& event) { return has_stan(message, event.message); });
  return found;
}

/// Stricter than looking backwards, since a wrong guess here declines a customer's new attempt.
bool was_waiting_for(const CardEvent& early, const Message& message, base::Instant now) {
  const Message& follow_up = early.message;
  if (!early.awaits_original) return false;
  if (has_name(follow_up, message)) return true;
  if (with_year(message.name.sent, now) > with_year(follow_up.name.sent, early.at)) return false;
  if (follow_up.operation != Operation::unknown &&
      is_credit(follow_up.operation) != is_credit(message.operation)) {
    return false;
  }
  if (has_stan(follow_up, message)) return true;
  if (!has_reference(follow_up, message) || !fits_named_kind(follow_up, message)) return false;
  if (follow_up.spells_out_original() && is_request(message.name.kind)) {
    return follow_up.likely_original().stan == message.name.stan;
  }
  const bool same_amount = follow_up.amount.minor_units == message.amount.minor_units;
  if (is_reversal(follow_up.name.kind)) {
    return same_amount || follow_up.amount.minor_units == 0 ||
           follow_up.partial != PartialAmounts{};
  }
  return same_amount && is_request(message.name.kind) && !message.has_original() &&
         message.amendment == Amendment::usual;
}

}  // namespace

History::Search search_for(const Case& on, Clue clue, std::uint64_t hash,
                           std::chrono::days window) {
  return {.card = on.activity.id,
          .head = {on.activity.last_event, on.activity.latest_sent},
          .stranger = on.stranger,
          .clue = clue,
          .hash = hash,
          .since = on.step.now() - window};
}

Repeat find_repeat(const Case& on, const Message& message) {
  Repeat repeat;
  const std::uint64_t sent = earliest(message.stamp(), on);
  if (sent > on.activity.latest_sent) return repeat;
  History::Search search = search_for(on, Clue::repeat, hash_of_repeat_key(message), repeat_window);
  search.sent_since = sent;
  const auto consider = [&](const CardEvent& event) {
    if (!same_repeat_key(event.message, message)) return true;
    if (same_content(event.message, message)) repeat.first_copy = &event;
    // Reversals often take their original's trace number and time, so two may share a key.
    repeat.key_is_taken = !is_reversal(message.name.kind);
    return repeat.first_copy == nullptr;
  };
  on.tables.history.search(search, consider, on.step);
  return repeat;
}

Original find_original(const Case& on, const Message& message) {
  const MessageName& name = message.likely_original();
  History::Search search = search_for(on, Clue::stan, name.stan, follow_up_window);
  if (name.sent != 0) search.sent_since = earliest(name.sent, on);
  const CardEvent* named = best_of(on, message, search, [&](const CardEvent& event) {
    return has_name(message, event.message);
  });
  if (named != nullptr) return {named, true};
  return {find_by_fallback(on, message), false};
}

const CardEvent* find_open_authorization(const Case& on, const Message& request) {
  const bool follows = request.has_original() || request.amendment != Amendment::usual;
  if (!follows || request.operation == Operation::balance_inquiry) return nullptr;
  const CardEvent* original = find_original(on, request).event;
  if (original == nullptr || !is_same_sale(request, original->message)) return nullptr;
  const Position& position = latest_in_transaction(on, *original).position;
  return position.status == Status::pending && !position.presented ? original : nullptr;
}

const CardEvent* find_force_post(const Case& on, const Message& advice) {
  const CardEvent* found = nullptr;
  const bool by_trace = !advice.trace_id.empty();
  const std::string_view text = by_trace ? advice.trace_id.view() : advice.reference.view();
  const auto consider = [&](const CardEvent& event) {
    const Message& sale = event.message;
    const bool is_same = by_trace
                             ? sale.trace_id == advice.trace_id
                             : sale.reference == advice.reference && sale.amount == advice.amount;
    if (event.type == EventType::clearing && is_same && same_direction(advice, event))
      found = &event;
    return found == nullptr;
  };
  if (text.empty()) return nullptr;
  const Clue clue = by_trace ? Clue::trace_id : Clue::reference;
  on.tables.history.search(search_for(on, clue, hash_of_text(text), follow_up_window), consider,
                           on.step);
  return found;
}

Events find_early_follow_ups(const Case& on, const Message& message) {
  Events found;
  const std::uint64_t sent = earliest(message.name.sent, on);
  if (sent > on.activity.latest_sent) return found;
  const auto look = [&](Clue clue, std::uint64_t hash) {
    History::Search search = search_for(on, clue, hash, repeat_window);
    search.sent_since = sent;
    const auto consider = [&](const CardEvent& event) {
      const bool is_new = std::ranges::find(found, &event) == found.end();
      if (is_new && was_waiting_for(event, message, on.step.now())) found.push_back(&event);
      return found.size() < max_candidates;
    };
    on.tables.history.search(search, consider, on.step);
  };
  look(Clue::awaited_stan, message.name.stan);
  if (!message.reference.empty())
    look(Clue::awaited_reference, hash_of_text(message.reference.view()));
  std::ranges::sort(found, {}, [](const CardEvent* event) { return event->id; });
  return found;
}

void each_in_transaction(const Case& on, const CardEvent& member, History::Visit visit) {
  const TransactionId transaction = member.transaction();
  for (EventId id = latest_in_transaction(on, member).id; id;) {
    const CardEvent& event = on.step.at(on.tables.events, id);
    base::invariant(event.transaction() == transaction, "an event is in the wrong transaction");
    id = visit(event) ? event.amends : EventId{};
  }
}

const CardEvent& latest_in_transaction(const Case& on, const CardEvent& member) {
  const TransactionId transaction = member.transaction();
  const CardEvent* latest = &member;
  History::Search search = search_for(on, Clue::transaction, transaction.number, {});
  search.since = {};
  search.first = member.id;
  search.to_the_end = true;
  const auto consider = [&](const CardEvent& event) {
    if (event.transaction() != transaction) return true;
    latest = &event;
    return false;
  };
  on.tables.history.search(search, consider, on.step);
  return *latest;
}

}  // namespace issuing
