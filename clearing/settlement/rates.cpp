#include "clearing/settlement/rates.hpp"

#include <fmt/core.h>

#include "base/money.hpp"
#include "base/text.hpp"

namespace clearing::settlement {
namespace {

/// Multiplies the rate by that power of ten. False on overflow.
bool shift_rate(Rate& rate, int places) {
  std::int64_t& side = places > 0 ? rate.paid : rate.bought;
  return !__builtin_mul_overflow(side, base::power_of_ten(std::abs(places)), &side);
}

}  // namespace

std::optional<Rate> parse_rate(std::string_view text, base::Currency billed,
                               base::Currency settled) {
  constexpr std::size_t most_digits = 9;
  const std::string_view whole = text.substr(0, text.find_first_of(".,"));
  const std::string_view decimals = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.empty() || whole.size() > most_digits || decimals.size() > most_digits) return {};
  const auto digits = base::parse_digits(std::string(whole).append(decimals));
  if (!digits || *digits == 0) return {};
  Rate rate{billed, static_cast<std::int64_t>(*digits)};
  const int places = exponent(billed) - exponent(settled) - static_cast<int>(decimals.size());
  return shift_rate(rate, places) ? std::optional(rate) : std::nullopt;
}

std::string format_rate(const Rate& rate, base::Currency settled) {
  constexpr int decimals = 8;
  const auto scaled =
      rate.cost_of(base::power_of_ten(decimals + exponent(settled) - exponent(rate.currency)));
  if (!scaled) return {};
  const std::int64_t one = base::power_of_ten(decimals);
  std::string text = fmt::format("{}.{:0{}}", *scaled / one, *scaled % one, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::optional<Rate> implied_rate(const Exchange& exchange) {
  const auto [currency, billed, settled, result] = exchange;
  if (billed == 0 || settled == 0 || (billed < 0) != (settled < 0)) return std::nullopt;
  return Rate{currency, std::abs(billed), std::abs(settled)};
}

}  // namespace clearing::settlement
