#include <set>

#include "issuing/draft.hpp"
#include "issuing/rules_facts.hpp"
#include "issuing/rules_reports.hpp"
#include "issuing/transactions.hpp"

namespace issuing {
namespace {

/// Plays one rule over events in their order, with its counters in memory.
class Rehearsal {
 public:
  Rehearsal(const tables::Reader& stored, const Backtest& test)
      : stored_(stored), test_(test), rule_(test.rule) {
    rule_.mode = risk::Mode::active;
    rule_.counter = counted;
  }

  [[nodiscard]] base::Instant warm_up_start() {
    const risk::Window window = rule_.test.window;
    if (rule_.test.kind == risk::Kind::pin_after_taps) return test_.from - Backtest::taps_warm_up;
    if (window.period == risk::Period::none) {
      const std::uint32_t slack = window.seconds / risk::steps_in_a_window + 2;
      return test_.from - std::chrono::seconds(window.seconds == 0 ? 0 : window.seconds + slack);
    }
    base::Instant start = test_.from;
    stored_.all<Program>([&](const Program& program) {
      if (program.tenant != rule_.tenant) return;
      const auto span = calendar_of(program.id).around(test_.from, window.period);
      start = std::min<base::Instant>(start, span.start);
    });
    return start;
  }

  /// Returns whether to go on.
  bool offer(const CardEvent& event) {
    if (event.at >= test_.to) return false;
    if (result.events_read == test_.max_events) {
      result.stopped_at = event.at;
      return false;
    }
    if (result.events_read++ == 0) first_played_ = event.id;
    if (!event.card || event.tenant != rule_.tenant) return true;
    // What follows a payment that was never approved would not have happened.
    if (declined_.contains({event.follows.number})) return true;
    const auto card = stored_.at<Card>(event.card);
    const auto scopes = risk::scopes_of(parties_of(card, event.tenant));
    if (std::ranges::find(scopes, rule_.scope) != scopes.end()) play(event, card);
    return true;
  }

  BacktestResult result;

 private:
  static constexpr risk::RevisionId counted{1};

  void play(const CardEvent& event, const Card& card) {
    const CardEvent first = event.follows ? stored_.at<CardEvent>({event.follows.number}) : event;
    const auto read = [&](EventId id) { return past(stored_.at<CardEvent>(id)); };
    const std::int64_t before = event.amends ? read(event.amends).spent : 0;
    const base::Currency currency = stored_.at<ledger::Account>(account_of(card.wallet)).currency;
    risk::Facts nature =
        nature_of(first, event.position.account ? event.position.currency : currency);
    nature.total = amount_in(currency, event.message).value_or(base::max_amount);
    const risk::Subject subject = risk::subject_of(rule_, parties_of(card, event.tenant), nature);
    risk::Buckets& buckets = counters_[subject];

    const bool declines = event.at >= test_.from && is_asked(event) && reached_rules(event) &&
                          would_decline(event, facts_of(event, first, before, currency), buckets);
    if (declines) declined_.insert(event.id);
    if (rule_.test.counts()) {
      const Shifts shifts = shifts_of(past(event), before, read);
      risk::Effect effect = effect_of(event, shifts);
      if (declines) effect = {.now = event.at, .is_attempt = !event.follows, .failed = true};
      const auto calendar = [&]() -> risk::Calendar& { return calendar_of(card.program); };
      if (risk::tally(rule_, nature, effect, calendar, buckets)) risk::prune(buckets, event.at);
    }
    if (buckets.empty()) counters_.erase(subject);
  }

  /// Whether it declines what was in fact approved.
  bool would_decline(const CardEvent& event, std::optional<risk::Facts> facts,
                     const risk::Buckets& buckets) {
    if (!facts) return false;
    facts->total = std::max(facts->total, spent_in(event.position));  // As a fuel pump's is.
    risk::Finding finding{risk::check_concern(rule_, *facts)};
    if (finding.skip == risk::Skip::none) {
      finding.reading = risk::read(rule_, *facts, event.at, buckets);
      finding.verdict = risk::judge(rule_, *facts, finding.reading);
    }
    const bool fails = finding.verdict != risk::Verdict::passed;
    if (!is_approval(event.answer.reason)) {
      if (fails) ++result.already_declined;
      return false;
    }
    const base::Money added{std::max<std::int64_t>(spent_in(event.position) - facts->before, 0),
                            facts->currency};
    add(result.approved, added);
    if (fails) add(result.would_decline, added);
    if (fails && result.declines.size() < test_.max_listed) {
      result.declines.push_back(
          {event.id, reason_for(finding.verdict), risk::describe(rule_, *facts, finding)});
    }
    return fails;
  }

  static void add(BacktestResult::Sum& sum, base::Money money) {
    ++sum.count;
    std::int64_t& amount = sum.amounts[money.currency];
    amount = std::min(amount + money.minor_units, base::max_amount);
  }

  [[nodiscard]] PastEvent past(const CardEvent& event) const {
    PastEvent one = as_past(event);
    const bool was_counted = event.id >= first_played_ && !declined_.contains(event.id);
    one.version = was_counted ? counted : risk::RevisionId{};
    return one;
  }

  risk::Calendar& calendar_of(ProgramId id) {
    if (const auto known = calendars_.find(id); known != calendars_.end()) return known->second;
    const auto zone = base::find_zone(stored_.at<Program>(id).time_zone);
    return calendars_.try_emplace(id, zone.value_or(base::Zone{})).first->second;
  }

  const tables::Reader& stored_;
  const Backtest& test_;
  risk::Rule rule_;
  EventId first_played_;
  std::set<EventId> declined_;
  std::map<risk::Subject, risk::Buckets> counters_;
  std::map<ProgramId, risk::Calendar> calendars_;
};

/// Events' times rise with their numbers, which may have gaps.
EventId first_event_since(const tables::Reader& stored, base::Instant start) {
  std::uint64_t earlier = 0;
  std::uint64_t since = std::numeric_limits<std::uint64_t>::max();
  while (since - earlier > 1) {
    const std::uint64_t middle = earlier + (since - earlier) / 2;
    bool is_earlier = false;
    stored.each<CardEvent>(EventId{middle}, tables::Order::ascending, [&](const CardEvent& event) {
      is_earlier = event.at < start;
      return false;
    });
    (is_earlier ? earlier : since) = middle;
  }
  return {since};
}

/// A card's or a customer's events since `start`, oldest first, without reading everyone else's.
/// Empty for a wider scope, or if there are too many.
std::optional<std::vector<EventId>> own_events(const tables::Reader& stored, const Backtest& test,
                                               base::Instant start) {
  const risk::Scope scope = test.rule.scope;
  if (scope.level < risk::Level::customer) return std::nullopt;
  std::vector<EventId> ids;
  const auto gather = [&](CardId card) {
    each_event_on(stored, card, {}, [&](const CardEvent& event) {
      if (event.at >= start) ids.push_back(event.id);
      return event.at >= start && ids.size() <= test.max_events;
    });
    return ids.size() <= test.max_events;
  };
  if (scope.level == risk::Level::card) {
    gather({scope.number});
  } else {
    tables::each_member<CustomerCard>(stored, {scope.number}, {}, tables::Order::ascending, gather);
  }
  if (ids.size() > test.max_events) return std::nullopt;
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

BacktestResult run_backtest(const tables::Reader& stored, const Backtest& test) {
  Rehearsal rehearsal(stored, test);
  const base::Instant start = rehearsal.warm_up_start();
  if (const auto ids = own_events(stored, test, start)) {
    for (const EventId id : *ids) {
      if (!rehearsal.offer(stored.at<CardEvent>(id))) break;
    }
  } else {
    stored.each<CardEvent>(first_event_since(stored, start), tables::Order::ascending,
                           [&](const CardEvent& event) { return rehearsal.offer(event); });
  }
  return std::move(rehearsal.result);
}

}  // namespace issuing
