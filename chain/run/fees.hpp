#pragma once

#include "chain/run/settings.hpp"

// What to offer for gas, in wei for each unit. Pure.
namespace chain {

struct Fees {
  std::uint64_t max_fee = 0;
  std::uint64_t tip = 0;

  friend bool operator==(const Fees&, const Fees&) = default;
};

/// Enough for the base fee to double, if the settings allow that.
[[nodiscard]] Fees market_fees(const ChainSettings& settings, std::uint64_t base_fee);

/// Both a quarter higher, and no less than the market's. Empty if the settings leave no room for
/// the tenth on each that geth demands of a replacement.
[[nodiscard]] std::optional<Fees> raised_fees(const ChainSettings& settings, std::uint64_t base_fee,
                                              Fees last);

}  // namespace chain
