#include "base/money.hpp"

#include <fmt/core.h>

#include <limits>

namespace base {

std::optional<std::int64_t> scale(std::int64_t amount, std::int64_t numerator,
                                  std::int64_t denominator, Rounding rounding) {
  if (amount < 0 || numerator < 0 || denominator <= 0) return std::nullopt;
  __extension__ using Wide = __int128;
  Wide product = static_cast<Wide>(amount) * numerator;
  if (rounding == Rounding::up) product += denominator - 1;
  if (rounding == Rounding::half_up) product += denominator / 2;
  const Wide result = product / denominator;
  if (result > std::numeric_limits<std::int64_t>::max()) return std::nullopt;
  return static_cast<std::int64_t>(result);
}

std::string format_major_units(Money money) {
  const auto decimals = static_cast<std::size_t>(exponent(money.currency));
  const auto bits = static_cast<std::uint64_t>(money.minor_units);
  const bool negative = money.minor_units < 0;
  std::string digits = fmt::format("{:0{}}", negative ? 0 - bits : bits, decimals + 1);
  if (decimals > 0) digits.insert(digits.size() - decimals, 1, '.');
  return negative ? "-" + digits : digits;
}

std::string format_money(Money money) {
  return currency_code(money.currency) + ' ' + format_major_units(money);
}

}  // namespace base
