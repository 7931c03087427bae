#pragma once

#include "risk/buckets.hpp"
#include "tables/membership.hpp"
#include "tables/step.hpp"

namespace risk {

/// A rule as one change left it. It is never changed, so old decisions can be worked out again.
struct Revision {
  static constexpr tables::Spec spec{41, "rule_revisions", tables::Residency::log};
  RevisionId id;
  RuleId rule_id;
  Rule rule;                         ///< Stored without its id; see `whole`.
  std::vector<RevisionId> in_force;  ///< For all the rules of its scope afterwards, in their order.

  [[nodiscard]] Rule whole() const {
    Rule copy = rule;
    copy.id = rule_id;
    return copy;
  }

  static auto fields(auto& self) { return std::tie(self.rule_id, self.rule, self.in_force); }
};

struct RuleRevision : tables::Membership<RuleId, RevisionId> {
  static constexpr tables::Spec spec{42, "revisions_by_rule", tables::Residency::cached};
};

struct ScopeRevision : tables::Membership<Scope, RevisionId> {
  static constexpr tables::Spec spec{43, "revisions_by_scope", tables::Residency::cached};
};

/// A scope's rules, oldest first. A scope with none has no row.
struct RuleSet {
  static constexpr tables::Spec spec{44, "rule_sets"};
  Scope id;
  std::vector<RuleId> rules;
  std::vector<RuleId> counting;  ///< Those of them that have a counter.

  static auto fields(auto& self) { return std::tie(self.rules, self.counting); }
};

/// One row, with the key zero. It spares a payment the search for sets that nobody has.
struct Summary {
  static constexpr tables::Spec spec{45, "rules_summary"};
  std::uint8_t id = 0;
  RevisionId version;
  std::uint64_t rules = 0;
  std::uint64_t personal_rules = 0;  ///< Of those, the customers' and the cards'.

  static auto fields(auto& self) { return std::tie(self.version, self.rules, self.personal_rules); }
};

struct Counters {
  static constexpr tables::Spec spec{46, "rule_counters"};
  Subject id;
  Buckets buckets;

  static auto fields(auto& self) { return std::tie(self.buckets); }
};

/// Anyone can invent a merchant, so each merchant's counters have a place in a queue that sweeps
/// and bounds them.
struct Watch {
  static constexpr tables::Spec spec{47, "watched_merchants"};
  std::uint64_t id = 0;
  std::uint64_t merchant = 0;

  static auto fields(auto& self) { return std::tie(self.merchant); }
};

/// One row, with the key zero.
struct WatchQueue {
  static constexpr tables::Spec spec{48, "watch_queue", tables::Residency::resident, true};
  std::uint8_t id = 0;
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  static auto fields(auto& self) { return std::tie(self.first, self.end); }
};

struct EventNumberTag;
/// The caller's number for a message's record. It rises with time.
using EventNumber = base::Id<EventNumberTag>;

/// A request that a rule failed, whether or not the rule was active.
struct Hit : tables::Membership<RuleId, EventNumber> {
  static constexpr tables::Spec spec{49, "rule_hits", tables::Residency::cached};
};

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  /// Null while there is no rule anywhere, which is then all that a payment has to ask.
  [[nodiscard]] const Summary* in_use() const {
    const Summary* found = summary.find(0);
    return found != nullptr && found->rules != 0 ? found : nullptr;
  }

  tables::Table<Rule> rules;
  tables::Table<Revision> revisions;
  tables::Table<RuleRevision> rule_revisions;
  tables::Table<ScopeRevision> scope_revisions;
  tables::Table<RuleSet> sets;
  tables::Table<Summary> summary;
  tables::Table<Counters> counters;
  tables::Table<Watch> watches;
  tables::Table<WatchQueue> watch_queue;
  tables::Table<Hit> hits;

  /// Beyond this, the merchant that has waited longest in the queue is forgotten.
  std::uint64_t max_watched_merchants = 100'000;
  Counters scratch;  ///< Holds nothing between calls, and only saves an allocation.
};

}  // namespace risk
