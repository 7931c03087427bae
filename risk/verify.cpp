#include <set>

#include "risk/rulebook.hpp"

namespace risk {
namespace {

using tables::Findings;
using tables::Reader;

bool lists(const std::vector<RuleId>& ids, RuleId id) {
  return std::ranges::find(ids, id) != ids.end();
}

void verify_rules(const Reader& stored, const Summary& summary, Findings& findings) {
  Summary found;
  stored.all<Rule>([&](const Rule& rule) {
    const auto revision = stored.find<Revision>(rule.revision);
    findings.expect(revision && revision->rule_id == rule.id &&
                        tables::to_bytes(revision->rule) == tables::to_bytes(rule),
                    "rule {} is not as its revision says", rule.id.number);
    const RuleSet set = stored.find<RuleSet>(rule.scope).value_or(RuleSet{});
    findings.expect(lists(set.rules, rule.id) == !rule.deleted &&
                        lists(set.counting, rule.id) == (!rule.deleted && rule.test.counts()),
                    "rule {} and its scope's set disagree", rule.id.number);
    found.version = std::max(found.version, rule.revision);
    if (rule.deleted) return;
    ++found.rules;
    if (rule.scope.level >= Level::customer) ++found.personal_rules;
  });
  findings.expect(Summary::fields(found) == Summary::fields(summary),
                  "the summary of the rules is wrong");
  stored.all<RuleSet>([&](const RuleSet& set) {
    for (const RuleId id : set.rules) {
      const auto rule = stored.find<Rule>(id);
      findings.expect(rule && rule->scope == set.id, "rule {} is in a wrong set", id.number);
    }
  });
}

void verify_revisions(const Reader& stored, const Summary& summary, Findings& findings) {
  stored.all<Revision>([&](const Revision& revision) {
    findings.expect(revision.id <= summary.version &&
                        stored.find<RuleRevision>({revision.rule_id, revision.id}) &&
                        stored.find<ScopeRevision>({revision.rule.scope, revision.id}),
                    "revision {} of the rules is not indexed", revision.id.number);
  });
}

void verify_counters(const Reader& stored, const Summary& summary, Findings& findings) {
  const WatchQueue queue = stored.find<WatchQueue>(0).value_or(WatchQueue{});
  std::set<std::uint64_t> watched;
  stored.all<Watch>([&](const Watch& watch) {
    findings.expect(watch.id >= queue.first && watch.id < queue.end,
                    "watched merchant {} is outside its queue", watch.id);
    watched.insert(watch.merchant);
  });
  findings.expect(watched.size() == queue.end - queue.first, "the queue of merchants has a gap");
  stored.all<Counters>([&](const Counters& row) {
    const auto is_sound = [&](const Bucket& bucket) {
      return bucket.counter && bucket.counter <= summary.version && bucket.amount >= 0;
    };
    findings.expect(std::ranges::is_sorted(row.buckets, {}, &Bucket::counter) &&
                        std::ranges::all_of(row.buckets, is_sound) &&
                        (row.id.per != Per::merchant || watched.contains(row.id.number)),
                    "the counters of {} {} are unsound", name_of(row.id.per), row.id.number);
  });
}

}  // namespace

void verify(const Reader& stored, Findings& findings) {
  const Summary summary = stored.find<Summary>(0).value_or(Summary{});
  verify_rules(stored, summary, findings);
  verify_revisions(stored, summary, findings);
  verify_counters(stored, summary, findings);
}

}  // namespace risk
