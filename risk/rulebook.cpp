#include "risk/rulebook.hpp"

namespace risk {
namespace {

RuleSet set_with(const Tables& tables, const Rule& changed) {
  const RuleSet* old = tables.sets.find(changed.scope);
  RuleSet set{changed.scope, old != nullptr ? old->rules : std::vector<RuleId>{}};
  if (set.rules.empty() || set.rules.back() < changed.id) set.rules.push_back(changed.id);
  if (changed.deleted) std::erase(set.rules, changed.id);
  for (const RuleId id : set.rules) {
    if ((id == changed.id ? changed : tables.rules.at(id)).test.counts())
      set.counting.push_back(id);
  }
  return set;
}

base::Result<> check_size(const RuleSet& set) {
  const auto full = [](std::size_t most, std::string_view what) {
    return base::fail(base::ErrorCode::limit_exceeded, "scope",
                      fmt::format("has {} {} already, which is the most", most, what));
  };
  if (set.rules.size() > max_rules_in_a_scope) return full(max_rules_in_a_scope, "rules");
  if (set.counting.size() > max_counters_in_a_scope) {
    return full(max_counters_in_a_scope, "rules that count");
  }
  return {};
}

void summarize(Tables& tables, const Rule& rule, bool is_new, tables::Step& step) {
  const Summary* old = tables.summary.find(0);
  Summary summary = old != nullptr ? *old : Summary{};
  summary.version = rule.revision;
  const auto adjust = [&](std::uint64_t& count) {
    if (is_new) ++count;
    if (rule.deleted) --count;
  };
  adjust(summary.rules);
  if (rule.scope.level >= Level::customer) adjust(summary.personal_rules);
  step.put(tables.summary, summary);
}

void revise(Tables& tables, Rule rule, const RuleSet& set, tables::Step& step) {
  const Rule* old = tables.rules.find(rule.id);
  rule.revision = step.next_id(tables.revisions);
  rule.updated = step.now();
  rule.counter = old != nullptr && count_alike(*old, rule) ? old->counter : rule.revision;
  summarize(tables, rule, old == nullptr, step);
  step.put(tables.rules, rule);
  set.rules.empty() ? step.erase(tables.sets, set.id) : step.put(tables.sets, set);

  Revision revision{rule.revision, rule.id, rule};
  for (const RuleId id : set.rules) revision.in_force.push_back(tables.rules.at(id).revision);
  step.put(tables.revisions, revision);
  step.put(tables.rule_revisions, RuleRevision{{{rule.id, rule.revision}}});
  step.put(tables.scope_revisions, ScopeRevision{{{rule.scope, rule.revision}}});
}

base::Result<> check_and_revise(Tables& tables, Rule draft, tables::Step& step) {
  auto rule = prepare(std::move(draft));
  if (!rule) return base::fail(rule);
  const RuleSet set = set_with(tables, *rule);
  return check_size(set).map([&] { revise(tables, *std::move(rule), set, step); });
}

}  // namespace

base::Result<RuleId> create_rule(Tables& tables, Rule draft, tables::Step& step) {
  const RuleId id = step.next_id(tables.rules);
  draft.id = id;
  draft.created = step.now();
  draft.deleted = false;
  return check_and_revise(tables, std::move(draft), step).map([&] { return id; });
}

base::Result<> update_rule(Tables& tables, const Rule& draft, tables::Step& step) {
  Rule rule = tables.rules.at(draft.id);
  if (rule.deleted) return base::fail(base::ErrorCode::conflict, "id", "the rule is deleted");
  rule.name = draft.name;
  rule.mode = draft.mode;
  rule.filter = draft.filter;
  rule.test = draft.test;
  return check_and_revise(tables, std::move(rule), step);
}

void delete_rule(Tables& tables, RuleId id, tables::Step& step) {
  Rule rule = tables.rules.at(id);
  if (std::exchange(rule.deleted, true)) return;
  const RuleSet set = set_with(tables, rule);
  revise(tables, std::move(rule), set, step);
}

std::vector<Rule> rules_at(const tables::Reader& stored, const Parties& parties,
                           RevisionId version) {
  std::vector<Rule> rules;
  if (!version) return rules;
  for (const Scope scope : scopes_of(parties)) {
    tables::each_member<ScopeRevision>(stored, scope, version, tables::Order::descending,
                                       [&](RevisionId newest) {
                                         const auto revision = stored.at<Revision>(newest);
                                         for (const RevisionId id : revision.in_force) {
                                           rules.push_back(stored.at<Revision>(id).whole());
                                         }
                                         return false;
                                       });
  }
  return rules;
}

}  // namespace risk
