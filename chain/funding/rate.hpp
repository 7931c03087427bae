#pragma once

#include "base/money.hpp"
#include "base/time.hpp"
#include "tables/row.hpp"

// Between a billing currency and USDC. No amount is negative, and a result stops at
// base::max_amount.
namespace chain {

struct Rate {
  static constexpr std::int64_t max_price = 1'000'000'000'000'000;
  static constexpr std::uint16_t max_spread_bps = 2000;

  std::int64_t price = 0;  ///< Of one USDC, in millionths of the currency's minor unit.
  std::uint16_t spread_bps = 0;

  /// What the holder pays: with the spread, rounded up.
  [[nodiscard]] std::int64_t tokens_for(std::int64_t fiat) const;
  /// The most that so many tokens pay for.
  [[nodiscard]] std::int64_t fiat_for(std::int64_t tokens) const;
  /// What the holder gets: with no spread, rounded down.
  [[nodiscard]] std::int64_t tokens_back_for(std::int64_t fiat) const;

  static auto fields(auto& self) { return std::tie(self.price, self.spread_bps); }
};

/// From major units, such as 63.91, with a point or a comma. Empty if it is zero, too large or
/// finer than `Rate::price`.
[[nodiscard]] std::optional<std::int64_t> parse_price(std::string_view text,
                                                      base::Currency currency);
[[nodiscard]] std::string format_price(std::int64_t price, base::Currency currency);

/// It is replaced by a put, and never erased: what cannot be refused converts even at a stale one.
struct TokenRate {
  static constexpr tables::Spec spec{224, "token_rates"};
  base::Currency id{};
  Rate rate;
  base::Instant set_at;
  base::Instant valid_until;

  static auto fields(auto& self) { return std::tie(self.rate, self.set_at, self.valid_until); }
};

}  // namespace chain
