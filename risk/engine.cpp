#include "risk/engine.hpp"

#include "risk/rulebook.hpp"

namespace risk {
namespace {

template <class Visit>
void each_set(const Tables& tables, const Summary& summary, const Parties& parties, Visit visit) {
  for (const Scope scope : scopes_of(parties)) {
    if (scope.level >= Level::customer && summary.personal_rules == 0) return;
    if (const RuleSet* set = tables.sets.find(scope)) visit(*set);
  }
}

std::span<const Bucket> stored_buckets(const Tables& tables, Subject subject) {
  const Counters* row = tables.counters.find(subject);
  return row != nullptr ? row->buckets : std::span<const Bucket>();
}

void keep_reading(const Test& test, Reading reading, Assessment& assessment) {
  const auto keep = [&](std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) assessment.readings += static_cast<char>(number | 0x80U);
    assessment.readings += static_cast<char>(number);
  };
  if (reads_count(test)) keep(reading.count);
  if (reads_amount(test)) keep(static_cast<std::uint64_t>(reading.amount));
}

/// Each new merchant pays for a look at the two that have waited longest, so stale rows leave at
/// least as fast as new ones come.
[[gnu::noinline]] void watch(Tables& tables, Subject merchant, tables::Step& step) {
  const WatchQueue* old = tables.watch_queue.find(0);
  WatchQueue queue = old != nullptr ? *old : WatchQueue{};
  const auto is_live = [&](const Bucket& bucket) { return bucket.is_live(step.now()); };
  for (auto looks = std::min<std::uint64_t>(queue.end - queue.first, 2); looks > 0; --looks) {
    const bool is_full = queue.end - queue.first >= tables.max_watched_merchants;
    const Subject oldest{Per::merchant, tables.watches.at(queue.first).merchant};
    step.erase(tables.watches, queue.first++);
    if (!is_full && std::ranges::any_of(stored_buckets(tables, oldest), is_live)) {
      step.put(tables.watches, Watch{queue.end++, oldest.number});
    } else {
      step.erase(tables.counters, oldest);
    }
  }
  step.put(tables.watches, Watch{queue.end++, merchant.number});
  step.put(tables.watch_queue, queue);
}

/// One message's changes to the counters, a subject at a time.
class Counting {
 public:
  Counting(Tables& tables, const Facts& facts, const Effect& effect, CalendarOf calendar,
           tables::Step& step)
      : tables_(tables), facts_(facts), effect_(effect), calendar_(calendar), step_(step) {}

  void update(Subject subject, std::span<const Rule* const> rules) {
    if (rules.empty()) return;
    Counters& row = tables_.scratch;
    const auto old = stored_buckets(tables_, subject);
    row.id = subject;
    row.buckets.assign(old.begin(), old.end());
    bool changed = false;
    for (const Rule* rule : rules) {
      changed = tally(*rule, facts_, effect_, calendar_, row.buckets) || changed;
    }
    if (!changed) return;
    prune(row.buckets, effect_.now);
    // A customer's row also serves the rules of other cards. Its buckets all expire by themselves.
    if (subject.per == Per::card) drop_others(rules, row.buckets);
    if (subject.per == Per::merchant && old.empty()) watch(tables_, subject, step_);
    row.buckets.empty() ? step_.erase(tables_.counters, subject) : step_.put(tables_.counters, row);
  }

 private:
  static void drop_others(std::span<const Rule* const> rules, Buckets& buckets) {
    std::erase_if(buckets, [&](const Bucket& bucket) {
      return std::ranges::find(rules, bucket.counter, &Rule::counter) == rules.end();
    });
  }

  Tables& tables_;
  const Facts& facts_;
  const Effect& effect_;
  CalendarOf calendar_;
  tables::Step& step_;
};

}  // namespace

[[gnu::flatten]] Verdict assess(const Tables& tables, const Parties& parties, const Facts& facts,
                                base::Instant now, Assessment& assessment, Failures& failures) {
  Verdict worst = Verdict::passed;
  const Summary* summary = tables.in_use();
  if (summary == nullptr) return worst;
  const auto own = stored_buckets(tables, {Per::card, parties.card});
  each_set(tables, *summary, parties, [&](const RuleSet& set) {
    assessment.version = summary->version;
    for (const RuleId id : set.rules) {
      const Rule& rule = tables.rules.at(id);
      if (check_concern(rule, facts) != Skip::none) continue;
      Reading reading;
      if (rule.test.counts()) {
        const Subject subject = subject_of(rule, parties, facts);
        reading = read(rule, facts, now,
                       subject.per == Per::card ? own : stored_buckets(tables, subject));
        keep_reading(rule.test, reading, assessment);
      }
      const Verdict verdict = judge(rule, facts, reading);
      if (verdict != Verdict::passed) failures.push_back(id);
      if (verdict <= worst || rule.mode != Mode::active) continue;
      worst = verdict;
      assessment.declined_by = id;
    }
  });
  return worst;
}

RevisionId counting_version(const Tables& tables, const Parties& parties) {
  RevisionId version;
  if (const Summary* summary = tables.in_use()) {
    each_set(tables, *summary, parties, [&](const RuleSet& set) {
      if (!set.counting.empty()) version = summary->version;
    });
  }
  return version;
}

[[gnu::flatten]] void count(Tables& tables, const Parties& parties, const Facts& facts,
                            const Effect& effect, CalendarOf calendar, tables::Step& step) {
  const Summary* summary = tables.in_use();
  if (summary == nullptr) return;
  Counting counting(tables, facts, effect, calendar, step);
  boost::container::small_vector<const Rule*, max_counters_in_a_scope> of_card;
  boost::container::small_vector<const Rule*, max_counters_in_a_scope> of_customer;
  each_set(tables, *summary, parties, [&](const RuleSet& set) {
    for (const RuleId id : set.counting) {
      const Rule* rule = &tables.rules.at(id);
      if (rule->test.per != Per::merchant) {
        (subject_of(*rule, parties, facts).per == Per::card ? of_card : of_customer)
            .push_back(rule);
      } else if (check_filter(rule->filter, facts) == Skip::none) {
        counting.update(subject_of(*rule, parties, facts), {&rule, 1});
      }
    }
  });
  counting.update({Per::card, parties.card}, {of_card.data(), of_card.size()});
  counting.update({Per::customer, parties.customer}, {of_customer.data(), of_customer.size()});
}

void prefetch_buckets(const Tables& tables, std::uint64_t card) {
  constexpr std::size_t most_buckets = 16;
  const auto buckets = stored_buckets(tables, {Per::card, card});
  for (const Bucket& bucket : buckets.first(std::min(buckets.size(), most_buckets))) {
    __builtin_prefetch(&bucket.mark);
  }
  __builtin_prefetch(buckets.data());
}

std::vector<Finding> reassess(std::span<const Rule> rules, const Facts& facts,
                              const Assessment& assessment) {
  tables::Source readings(assessment.readings);
  std::vector<Finding> findings;
  for (const Rule& rule : rules) {
    Finding& finding = findings.emplace_back(Finding{check_concern(rule, facts)});
    if (finding.skip != Skip::none) continue;
    if (reads_count(rule.test)) finding.reading.count = readings.take_number();
    if (reads_amount(rule.test))
      finding.reading.amount = static_cast<std::int64_t>(readings.take_number());
    finding.verdict = judge(rule, facts, finding.reading);
  }
  return findings;
}

}  // namespace risk
