#pragma once

#include "risk/tables.hpp"

// All of a payment's rules together. `assess` and `count` run on the writer, and change only tables
// and their results.
namespace risk {

/// Tries every rule, and fills in `assessment` and `failures`, which start empty.
[[nodiscard]] Verdict assess(const Tables& tables, const Parties& parties, const Facts& facts,
                             base::Instant now, Assessment& assessment, Failures& failures);

/// The rules' version if any of the parties has a rule that counts; otherwise none.
[[nodiscard]] RevisionId counting_version(const Tables& tables, const Parties& parties);

/// Brings the counters up to date, and drops the buckets that no longer count.
void count(Tables& tables, const Parties& parties, const Facts& facts, const Effect& effect,
           CalendarOf calendar, tables::Step& step);

/// These bring a card's row of counters, and then its buckets, into the CPU's cache.
inline void prefetch_counters(const Tables& tables, std::uint64_t card) {
  tables.counters.prefetch({Per::card, card});
}
void prefetch_buckets(const Tables& tables, std::uint64_t card);

/// What `assess` found for each of these rules, which are those of the assessment's version.
[[nodiscard]] std::vector<Finding> reassess(std::span<const Rule> rules, const Facts& facts,
                                            const Assessment& assessment);

}  // namespace risk
