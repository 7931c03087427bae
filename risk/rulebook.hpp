#pragma once

#include "risk/tables.hpp"
#include "tables/findings.hpp"

// Changing rules on the writer, and reading their past off it.
namespace risk {

inline constexpr std::size_t max_rules_in_a_scope = 100;
/// Of those, the ones that count. It bounds a card's row of counters.
inline constexpr std::size_t max_counters_in_a_scope = 32;

/// Both name a bad field as the API does, and then change nothing. The first takes the draft's
/// tenant, scope, name, mode, filter and test; the caller has checked that the scope exists. The
/// second takes the last four, for a rule that is not deleted.
[[nodiscard]] base::Result<RuleId> create_rule(Tables& tables, Rule draft, tables::Step& step);
[[nodiscard]] base::Result<> update_rule(Tables& tables, const Rule& draft, tables::Step& step);
/// Does nothing to a rule that is deleted already.
void delete_rule(Tables& tables, RuleId id, tables::Step& step);

/// The rules that a payment of these parties was under at that version, in their order.
[[nodiscard]] std::vector<Rule> rules_at(const tables::Reader& stored, const Parties& parties,
                                         RevisionId version);

/// Checks that rules, revisions, sets and counters agree.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace risk
