#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>

#include "base/country.hpp"
#include "base/money.hpp"

namespace risk {

/// Bits for what a filter can ask with a yes or a no. The numbers are stored.
namespace trait {
inline constexpr std::uint8_t cash = 1;
inline constexpr std::uint8_t online = 2;
inline constexpr std::uint8_t contactless = 4;
inline constexpr std::uint8_t device_token = 8;
}  // namespace trait

/// The numbers of those whose rules a payment is under. Only the customer may be zero.
struct Parties {
  std::uint64_t tenant = 0;
  std::uint64_t program = 0;
  std::uint64_t customer = 0;
  std::uint64_t card = 0;
};

/// All that rules may know of a payment. It points into the caller's text.
struct Facts {
  std::uint8_t operation = 0;  ///< The caller's numbers for these two, below 32.
  std::uint8_t entry_mode = 0;
  std::uint8_t traits = 0;
  bool card_was_read = false;
  bool pin_passed = false;
  bool is_follow_up = false;  ///< It changes a payment that began earlier.
  std::uint16_t category = 0;
  base::Country country{};
  base::Currency merchant_currency{};
  std::uint64_t acquirer = 0;
  std::string_view merchant;

  base::Currency currency{};  ///< The wallet's, which all the amounts below are in.
  std::int64_t before = 0;    ///< The payment's total so far.
  std::int64_t total = 0;     ///< The total that is asked for.
  /// Of a purchase with cash on top: what is for goods, and the cash.
  std::int64_t goods = 0;
  std::int64_t cashback = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool has(std::uint8_t bit) const { return (traits & bit) != 0; }
  [[nodiscard]] bool is_verified() const { return pin_passed || has(trait::device_token); }
  /// The cash is the last of a total to be approved, and the first to be reversed.
  [[nodiscard]] std::int64_t cash_in(std::int64_t amount) const {
    return std::clamp<std::int64_t>(amount - goods, 0, cashback);
  }
};

}  // namespace risk
