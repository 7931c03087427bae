#include "issuing/rules_facts.hpp"
#include "issuing/rules_reports.hpp"
#include "risk/engine.hpp"
#include "risk/rulebook.hpp"

namespace issuing {

std::string_view name_of(RulesStage stage) {
  switch (stage) {
    case RulesStage::no_rules: return "no_rules";
    case RulesStage::declined_earlier: return "declined_earlier";
    case RulesStage::exempt: return "exempt";
    case RulesStage::ran: break;
  }
  return "ran";
}

Explanation explain(const tables::Reader& stored, const CardEvent& event) {
  if (!is_asked(event)) return {RulesStage::exempt};
  if (!reached_rules(event)) return {RulesStage::declined_earlier};
  const auto card = stored.at<Card>(event.card);
  const auto first = stored.at<CardEvent>({event.transaction().number});
  const auto facts = facts_of(
      event, first, event.amends ? spent_in(stored.at<CardEvent>(event.amends).position) : 0,
      stored.at<ledger::Account>(account_of(card.wallet)).currency);
  if (!facts) return {RulesStage::exempt};
  if (!event.rules.version) return {RulesStage::no_rules};

  const auto rules = risk::rules_at(stored, parties_of(card, event.tenant), event.rules.version);
  Explanation explanation;
  for (const risk::Finding& finding : risk::reassess(rules, *facts, event.rules)) {
    const risk::Rule& rule = rules[explanation.rules.size()];
    explanation.rules.push_back({rule,
                                 finding,
                                 reason_for(finding.verdict),
                                 {risk::measure(rule, *facts, facts->total), facts->currency},
                                 risk::describe(rule, *facts, finding)});
  }
  return explanation;
}

}  // namespace issuing
