#include "issuing/rules.hpp"

#include "base/log.hpp"
#include "issuing/rules_facts.hpp"
#include "risk/engine.hpp"

namespace issuing {
namespace {

const CardEvent& first_in_transaction(const Case& on, const CardEvent& event) {
  return event.follows ? on.step.at(on.tables.events, EventId{event.follows.number}) : event;
}

/// A zone's first use reads a file, so it is loaded off the writer as a row would be.
risk::Calendar& calendar_in(Tables& tables, const std::string& name) {
  const auto known = tables.calendars.find(name);
  if (known != tables.calendars.end()) return known->second;
  throw tables::Miss{[&tables, name](const tables::Reader& /*stored*/) {
    const auto zone = base::find_zone(name);
    if (!zone) base::log::error("this system has no time zone {}, so rules use UTC for it", name);
    return tables::Miss::Install([&tables, name, zone](tables::Turn /*turn*/) {
      tables.calendars.try_emplace(name, zone.value_or(base::Zone{}));
    });
  }};
}

}  // namespace

[[gnu::noinline, gnu::flatten]] std::optional<Reason> check_rules(const Case& on, Draft& draft) {
  CardEvent& event = draft.event;
  const base::Currency currency = on.wallet->currency;
  auto facts = facts_of(event, first_in_transaction(on, event), spent_in(draft.before), currency);
  if (!facts) return std::nullopt;
  // A pump asks for a token amount, and may then sell as much as is held.
  const std::int64_t at_pump =
      event.type == EventType::authorization && facts->total > 0
          ? fuel_hold(on.program->holds, event.message, currency).value_or(0)
          : 0;
  facts->total = std::max(facts->total, at_pump);
  const risk::Verdict verdict = risk::assess(on.tables.risk, parties_of(*on.card, event.tenant),
                                             *facts, event.at, event.rules, draft.failed_rules);
  if (event.rules.version) event.rules.amount = at_pump;
  return verdict == risk::Verdict::passed ? std::nullopt : std::optional(reason_for(verdict));
}

std::optional<Reason> check_card_testing(const Case& on, Draft& draft) {
  const std::optional<Reason> refusal = check_rules(on, draft);
  const auto stops_guessing = [&](risk::RuleId id) {
    const risk::Rule& rule = on.tables.risk.rules.at(id);
    return rule.test.kind == risk::Kind::card_testing && rule.mode == risk::Mode::active;
  };
  if (std::ranges::any_of(draft.failed_rules, stops_guessing)) return refusal;
  draft.event.rules = {};
  draft.failed_rules.clear();
  return std::nullopt;
}

[[gnu::noinline, gnu::flatten]] void count_for_rules(const Case& on, Draft& draft) {
  CardEvent& event = draft.event;
  risk::Tables& rules = on.tables.risk;
  for (const risk::RuleId rule : draft.failed_rules) {
    on.step.put(rules.hits, risk::Hit{{{rule, {event.id.number}}}});
  }
  const risk::Parties parties = parties_of(*on.card, event.tenant);
  const risk::RevisionId version = risk::counting_version(rules, parties);
  if (!version) return;
  const std::int64_t before = spent_in(draft.before);
  if (spent_in(event.position) > before) event.rules.version = version;

  const auto earlier = [](const CardEvent& one) {
    return one.amends ? std::optional(one.amends) : std::nullopt;
  };
  const Shifts shifts = shifts_of(as_past(event), before, [&](EventId id) {
    return as_past(on.step.at(on.tables.events, id, earlier));
  });
  const base::Currency currency = on.wallet->currency;
  risk::Facts facts = nature_of(first_in_transaction(on, event),
                                event.position.account ? event.position.currency : currency);
  facts.total = amount_in(currency, event.message).value_or(base::max_amount);
  const auto calendar = [&]() -> risk::Calendar& {
    return calendar_in(on.tables, on.program->time_zone);
  };
  risk::count(rules, parties, facts, effect_of(event, shifts), calendar, on.step);
}

}  // namespace issuing
