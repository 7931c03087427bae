#include "chain/funding/rate.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace chain {
namespace {

__extension__ using Wide = __int128;

constexpr int price_decimals = 6;
constexpr Wide whole_bps = 10'000;
/// A whole USDC has a million units, and so has a minor unit in a price.
constexpr Wide units_squared = 1'000'000'000'000;

std::int64_t at_most_max(Wide amount) {
  return static_cast<std::int64_t>(std::min<Wide>(amount, base::max_amount));
}

}  // namespace

std::int64_t Rate::tokens_for(std::int64_t fiat) const {
  const Wide divisor = price * whole_bps;
  return at_most_max((fiat * units_squared * (whole_bps + spread_bps) + divisor - 1) / divisor);
}

std::int64_t Rate::fiat_for(std::int64_t tokens) const {
  return at_most_max(Wide{tokens} * price * whole_bps / (units_squared * (whole_bps + spread_bps)));
}

std::int64_t Rate::tokens_back_for(std::int64_t fiat) const {
  return at_most_max(fiat * units_squared / price);
}

std::optional<std::int64_t> parse_price(std::string_view text, base::Currency currency) {
  text = base::trim(text);
  const auto places = static_cast<std::size_t>(exponent(currency)) + price_decimals;
  const std::string_view whole = text.substr(0, text.find_first_of(".,"));
  const std::string_view decimals = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.empty() || decimals.size() > places) return std::nullopt;
  const auto price = base::parse_digits(fmt::format("{}{:0<{}}", whole, decimals, places));
  if (!price || *price == 0 || *price > Rate::max_price) return std::nullopt;
  return static_cast<std::int64_t>(*price);
}

std::string format_price(std::int64_t price, base::Currency currency) {
  const auto places = static_cast<std::size_t>(exponent(currency)) + price_decimals;
  std::string text = fmt::format("{:0{}}", price, places + 1);
  text.insert(text.size() - places, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace chain
