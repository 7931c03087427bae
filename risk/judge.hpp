#pragma once

#include "risk/rule.hpp"

// One rule against one payment. Live decisions, explanations and back-tests all come through here.
// Every function is pure, and only `describe` allocates.
namespace risk {

/// Why a rule has nothing to say of a payment.
enum class Skip : std::uint8_t {
  none,
  off,
  cash,
  online,
  contactless,
  device_token,
  operation,
  entry_mode,
  category,
  country,
  currency,
  wallet_currency,
  merchant,
  no_money,
  no_terminal,
  not_a_tap,
  verified,
  follow_up,
  not_small,
  no_merchant,
  card_not_read,
  no_country,
};

/// Of several, the last in this order is given: a PIN is asked for only if that would help.
enum class Verdict : std::uint8_t {
  passed,
  pin_required,
  over_count_limit,
  over_amount_limit,
  suspected_fraud,
  not_permitted,
};

/// What a rule's counter showed before the payment. For `two_countries` the count is the number of
/// the other country, or zero, and the amount is the seconds since the card was there.
struct Reading {
  std::uint64_t count = 0;
  std::int64_t amount = 0;
};

[[nodiscard]] Skip check_filter(const Filter& filter, const Facts& facts);
/// The mode, the filter, and what the kind itself is about.
[[nodiscard]] Skip check_concern(const Rule& rule, const Facts& facts);
/// For a payment that concerns the rule.
[[nodiscard]] Verdict judge(const Rule& rule, const Facts& facts, Reading reading);

/// The part of a total that the rule looks at: all of it, or the cash if it is a rule about cash.
[[nodiscard]] inline std::int64_t measure(const Rule& rule, const Facts& facts,
                                          std::int64_t total) {
  return (rule.filter.with & trait::cash) != 0 ? facts.cash_in(total) : total;
}
[[nodiscard]] bool is_small(const Test& test, const Facts& facts);

/// Which parts of a reading `judge` uses, and so which a payment keeps.
[[nodiscard]] inline bool reads_count(const Test& test) {
  return test.max_count != 0 || test.kind == Kind::two_countries;
}
[[nodiscard]] inline bool reads_amount(const Test& test) {
  return test.counts() && (test.max_amount.minor_units != 0 || test.kind == Kind::two_countries);
}

struct Finding {
  Skip skip{};
  Verdict verdict{};
  Reading reading;
};

/// A plain sentence or two, with the values that were seen and the limit.
[[nodiscard]] std::string describe(const Rule& rule, const Facts& facts, const Finding& finding);

}  // namespace risk
