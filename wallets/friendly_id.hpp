#pragma once

#include <optional>
#include <string>
#include <string_view>

// A number that people type, such as a wallet's on a bank transfer: a letter for its kind, seven
// digits or more, and a check digit. That is Damm's, which catches every wrong digit and every swap
// of neighbours.
namespace wallets {

inline constexpr char wallet_letter = 'W';

[[nodiscard]] std::string format_friendly_id(char letter, std::uint64_t number);

/// Takes either case, with any spaces, dots and dashes.
[[nodiscard]] std::optional<std::uint64_t> parse_friendly_id(char letter, std::string_view text);

}  // namespace wallets
