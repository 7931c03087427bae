#include "risk/buckets.hpp"

namespace risk {
namespace {

/// Far above any limit, and low enough that adding two never overflows.
constexpr std::int64_t most_counted = std::numeric_limits<std::int64_t>::max() / 4;

template <class Range>
auto buckets_of(RevisionId counter, Range& buckets) {
  const auto first = std::ranges::lower_bound(buckets, counter, {}, &Bucket::counter);
  auto last = first;
  while (last != buckets.end() && last->counter == counter) ++last;
  return std::ranges::subrange(first, last);
}

std::uint32_t whole_seconds(base::Instant instant) {
  return static_cast<std::uint32_t>(
      std::chrono::ceil<std::chrono::seconds>(instant).time_since_epoch().count());
}

/// The counter's live bucket that fits. If it has none: a new one with `may_add`, or else null.
template <class Fits>
Bucket* bucket_for(RevisionId counter, base::Instant now, bool may_add, Buckets& buckets,
                   Fits fits) {
  const auto own = buckets_of(counter, buckets);
  for (auto place = own.end(); place != own.begin();) {
    --place;
    if (place->is_live(now) && fits(*place)) return &*place;
  }
  return may_add ? &*buckets.insert(own.end(), Bucket{counter}) : nullptr;
}

Bucket* rolling_bucket(const Rule& rule, base::Instant at, base::Instant now, bool may_add,
                       Buckets& buckets) {
  const std::uint32_t length = rule.test.window.seconds;
  const std::uint32_t step = (length + steps_in_a_window - 1) / steps_in_a_window;
  const std::uint32_t second = whole_seconds(at);
  const std::uint32_t earliest = second - second % step + length;
  Bucket* bucket = bucket_for(rule.counter, now, may_add, buckets, [&](const Bucket& one) {
    return one.until >= earliest && one.until < earliest + step;
  });
  if (may_add) bucket->until = second + length;
  return bucket;
}

Bucket* calendar_bucket(const Rule& rule, base::Instant at, base::Instant now, bool may_add,
                        Calendar& calendar, Buckets& buckets) {
  const Calendar::Span span = calendar.around(now, rule.test.window.period);
  if (at < span.start) return nullptr;
  const std::uint32_t end = whole_seconds(span.end);
  Bucket* bucket = bucket_for(rule.counter, now, may_add, buckets,
                              [&](const Bucket& one) { return one.until == end; });
  if (may_add) bucket->until = end;
  return bucket;
}

Bucket* taps_bucket(const Rule& rule, const Shift& shift, bool may_add, Buckets& buckets) {
  Bucket* bucket = bucket_for(rule.counter, shift.at, may_add, buckets,
                              [&](const Bucket& one) { return one.mark <= shift.event; });
  if (may_add && bucket->mark == 0) bucket->mark = shift.event;
  return bucket;
}

bool tally_shift(const Rule& rule, const Facts& facts, const Shift& shift, base::Instant now,
                 CalendarOf calendar, Buckets& buckets) {
  const Test& test = rule.test;
  const std::int64_t from = measure(rule, facts, shift.from);
  const std::int64_t to = measure(rule, facts, shift.to);
  const std::int64_t more = test.max_amount.currency == facts.currency ? to - from : 0;
  const int payments = int{to > 0} - int{from > 0};
  if (shift.version < rule.counter || (more == 0 && payments == 0)) return false;

  const bool rises = to > from;
  Bucket* bucket = nullptr;
  if (test.kind == Kind::pin_after_taps) {
    bucket = taps_bucket(rule, shift, rises, buckets);
  } else if (test.window.period == Period::none) {
    bucket = rolling_bucket(rule, shift.at, now, rises, buckets);
  } else {
    bucket = calendar_bucket(rule, shift.at, now, rises, calendar(), buckets);
  }
  if (bucket == nullptr) return false;
  bucket->amount = std::clamp<std::int64_t>(bucket->amount + more, 0, most_counted);
  bucket->count = static_cast<std::uint32_t>(std::clamp<std::int64_t>(
      std::int64_t{bucket->count} + payments, 0, std::numeric_limits<std::uint32_t>::max()));
  return true;
}

bool forget(RevisionId counter, Buckets& buckets) {
  const auto own = buckets_of(counter, buckets);
  if (own.empty()) return false;
  buckets.erase(own.begin(), own.end());
  return true;
}

bool tally_attempt(const Rule& rule, const Facts& facts, const Effect& effect, Buckets& buckets) {
  if (!effect.is_attempt || !(effect.failed || is_small(rule.test, facts))) return false;
  if (rule.test.per == Per::merchant && facts.merchant.empty()) return false;
  ++rolling_bucket(rule, effect.now, effect.now, true, buckets)->count;
  return true;
}

bool tally_place(const Rule& rule, const Facts& facts, const Effect& effect, Buckets& buckets) {
  if (!effect.opens || !facts.card_was_read || facts.country == base::Country::none) return false;
  Bucket* last =
      bucket_for(rule.counter, effect.now, true, buckets, [](const Bucket&) { return true; });
  last->until = whole_seconds(effect.now) + rule.test.window.seconds;
  last->mark = static_cast<std::uint64_t>(facts.country);
  last->count = 1;
  return true;
}

/// FNV-1a, since the value is stored and so must be the same in every release.
std::uint64_t hash_of_merchant(RevisionId counter, const Facts& facts) {
  std::uint64_t hash = 0xCBF29CE484222325;
  const auto add = [&](std::uint64_t byte) { hash = (hash ^ (byte & 0xFFU)) * 0x100000001B3; };
  for (const std::uint64_t number : {counter.number, facts.acquirer}) {
    for (unsigned shift = 0; shift < 64; shift += 8) add(number >> shift);
  }
  for (const char byte : facts.merchant) add(static_cast<std::uint8_t>(byte));
  return hash;
}

}  // namespace

Subject subject_of(const Rule& rule, const Parties& parties, const Facts& facts) {
  const Per per = rule.test.per;
  if (per == Per::merchant) return {per, hash_of_merchant(rule.counter, facts)};
  if (per == Per::customer && parties.customer != 0) return {per, parties.customer};
  return {Per::card, parties.card};
}

Reading read(const Rule& rule, const Facts& facts, base::Instant now,
             std::span<const Bucket> buckets) {
  Reading reading;
  for (const Bucket& bucket : buckets_of(rule.counter, buckets)) {
    if (!bucket.is_live(now)) continue;
    if (rule.test.kind != Kind::two_countries) {
      reading = {reading.count + bucket.count,
                 std::min(reading.amount + bucket.amount, most_counted)};
    } else if (bucket.mark != static_cast<std::uint64_t>(facts.country)) {
      reading = {bucket.mark, whole_seconds(now) - (bucket.until - rule.test.window.seconds)};
    }
  }
  return reading;
}

bool tally(const Rule& rule, const Facts& facts, const Effect& effect, CalendarOf calendar,
           Buckets& buckets) {
  const Kind kind = rule.test.kind;
  if (kind == Kind::pin_after_taps) {
    // Any right PIN will do, whatever the filter. A device token says nothing of who has the card.
    if (effect.proves_pin) return forget(rule.counter, buckets);
    if (!facts.has(trait::contactless) || facts.is_verified()) return false;
  }
  if (check_filter(rule.filter, facts) != Skip::none) return false;
  if (kind == Kind::card_testing) return tally_attempt(rule, facts, effect, buckets);
  if (kind == Kind::two_countries) return tally_place(rule, facts, effect, buckets);
  bool changed = false;
  for (const Shift& shift : effect.shifts) {
    changed = tally_shift(rule, facts, shift, effect.now, calendar, buckets) || changed;
  }
  return changed;
}

void prune(Buckets& buckets, base::Instant now) {
  std::erase_if(buckets, [&](const Bucket& bucket) {
    return !bucket.is_live(now) || (bucket.count == 0 && bucket.amount == 0);
  });
}

}  // namespace risk
