#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/currency.hpp"

namespace base {

/// A signed count of minor units. There is no `<` or `+`, because they would ignore the currency
/// or wrap.
struct Money {
  std::int64_t minor_units = 0;
  Currency currency = Currency::none;

  friend constexpr bool operator==(Money, Money) = default;
};

/// The largest amount of one movement. Every JSON reader keeps integers of this size exact.
inline constexpr std::int64_t max_amount = 999'999'999'999'999;

/// Empty on overflow.
[[nodiscard]] constexpr std::optional<std::int64_t> checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) return std::nullopt;
  return sum;
}

/// For up to 18 places. It is 1 for a negative number of them.
[[nodiscard]] constexpr std::int64_t power_of_ten(int places) {
  std::int64_t power = 1;
  for (; places > 0; --places) power *= 10;
  return power;
}

enum class Rounding { down, half_up, up };

/// `amount` × `numerator` / `denominator`, exact before its one rounding. No argument is negative.
/// Empty on overflow or a zero denominator.
[[nodiscard]] std::optional<std::int64_t> scale(std::int64_t amount, std::int64_t numerator,
                                                std::int64_t denominator, Rounding rounding);

/// In major units, such as "MZN -1250.00".
[[nodiscard]] std::string format_money(Money money);
/// The same without the currency, such as "-1250.00".
[[nodiscard]] std::string format_major_units(Money money);

}  // namespace base
