#include "risk/judge.hpp"

namespace risk {
namespace {

bool admits(Bits choice, std::uint8_t number) {
  return choice.bits == 0 || ((choice.bits >> number & 1U) != 0) != choice.negated;
}

template <class T, class Value, class Key = std::identity>
bool admits(const Choice<T>& choice, Value value, Key key = {}) {
  return choice.items.empty() ||
         std::ranges::binary_search(choice.items, value, {}, key) != choice.negated;
}

bool admits_category(const Choice<Categories>& choice, std::uint16_t category) {
  if (choice.items.empty()) return true;
  const auto range = std::ranges::lower_bound(choice.items, category, {}, &Categories::last);
  return (range != choice.items.end() && range->first <= category) != choice.negated;
}

Skip check_kind(const Rule& rule, const Facts& facts) {
  const bool adds = measure(rule, facts, facts.total) > measure(rule, facts, facts.before);
  switch (rule.test.kind) {
    case Kind::block: return Skip::none;
    case Kind::card_testing:
      if (facts.is_follow_up) return Skip::follow_up;
      if (rule.test.per != Per::merchant) return Skip::none;
      if (facts.merchant.empty()) return Skip::no_merchant;
      // Or else an attack on a shop would shut its real customers out.
      return is_small(rule.test, facts) ? Skip::none : Skip::not_small;
    case Kind::two_countries:
      if (facts.is_follow_up) return Skip::follow_up;
      if (!facts.card_was_read) return Skip::card_not_read;
      return facts.country == base::Country::none ? Skip::no_country : Skip::none;
    case Kind::pin_above:
      if (facts.has(trait::online)) return Skip::no_terminal;
      if (facts.is_verified()) return Skip::verified;
      break;
    case Kind::pin_after_taps:
      if (!facts.has(trait::contactless)) return Skip::not_a_tap;
      if (facts.is_verified()) return Skip::verified;
      break;
    case Kind::amount_limit:
    case Kind::velocity: break;
  }
  return adds ? Skip::none : Skip::no_money;
}

/// An amount in another currency cannot be shown to be within the limit, so it is not.
bool is_over(base::Money limit, std::int64_t amount, base::Currency currency) {
  return limit.minor_units != 0 && (currency != limit.currency || amount > limit.minor_units);
}

Verdict judge_totals(const Rule& rule, const Facts& facts, Reading reading) {
  const Test& test = rule.test;
  const std::int64_t before = measure(rule, facts, facts.before);
  const std::int64_t more = measure(rule, facts, facts.total) - before;
  if (is_over(test.max_amount, reading.amount + more, facts.currency)) {
    return Verdict::over_amount_limit;
  }
  const bool is_one_too_many =
      before == 0 && test.max_count != 0 && reading.count >= test.max_count;
  return is_one_too_many ? Verdict::over_count_limit : Verdict::passed;
}

}  // namespace

Skip check_filter(const Filter& filter, const Facts& facts) {
  if (const int wrong = (filter.with & ~facts.traits) | (filter.without & facts.traits)) {
    if ((wrong & trait::cash) != 0) return Skip::cash;
    if ((wrong & trait::online) != 0) return Skip::online;
    return (wrong & trait::contactless) != 0 ? Skip::contactless : Skip::device_token;
  }
  if (!admits(filter.operations, facts.operation)) return Skip::operation;
  if (!admits(filter.entry_modes, facts.entry_mode)) return Skip::entry_mode;
  if (!admits_category(filter.categories, facts.category)) return Skip::category;
  if (!admits(filter.countries, facts.country)) return Skip::country;
  if (!admits(filter.currencies, facts.merchant_currency)) return Skip::currency;
  if (!admits(filter.wallet_currencies, facts.currency)) return Skip::wallet_currency;
  return admits(filter.merchants, facts.merchant, &MerchantId::view) ? Skip::none : Skip::merchant;
}

Skip check_concern(const Rule& rule, const Facts& facts) {
  if (rule.mode == Mode::off) return Skip::off;
  const Skip skip = check_filter(rule.filter, facts);
  return skip != Skip::none ? skip : check_kind(rule, facts);
}

bool is_small(const Test& test, const Facts& facts) {
  return facts.total == 0 || !is_over(test.small_amount, facts.total, facts.currency);
}

Verdict judge(const Rule& rule, const Facts& facts, Reading reading) {
  const Test& test = rule.test;
  const auto unless = [](bool fails, Verdict verdict) { return fails ? verdict : Verdict::passed; };
  switch (test.kind) {
    case Kind::amount_limit:
    case Kind::pin_above:
      return unless(
          is_over(test.max_amount, measure(rule, facts, facts.total), facts.currency),
          test.kind == Kind::pin_above ? Verdict::pin_required : Verdict::over_amount_limit);
    case Kind::velocity: return judge_totals(rule, facts, reading);
    case Kind::pin_after_taps:
      return unless(judge_totals(rule, facts, reading) != Verdict::passed, Verdict::pin_required);
    case Kind::card_testing:
      return unless(reading.count >= test.max_count, Verdict::suspected_fraud);
    case Kind::two_countries: return unless(reading.count != 0, Verdict::suspected_fraud);
    case Kind::block: break;
  }
  return Verdict::not_permitted;
}

}  // namespace risk
