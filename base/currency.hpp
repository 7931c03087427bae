#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace base {

/// The ISO 4217 number. A network may name a number that this build does not know.
enum class Currency : std::uint16_t { none = 0, usd = 840, mzn = 943, eur = 978 };

/// The books also count USDC, and gwei of gas, on each chain: as these plus the chain's number. No
/// input names one, and they are not `is_known`.
inline constexpr std::uint16_t first_token_number = 10'000;
inline constexpr std::uint16_t first_gas_number = 20'000;

/// Takes ISO 4217 letters in any case, or digits with or without their leading zeros.
[[nodiscard]] std::optional<Currency> parse_currency(std::string_view text);

[[nodiscard]] bool is_known(Currency currency);
/// The three letters or, for an unknown currency, its three digits. A chain's are as `USDC.1`
/// and `GAS.1`.
[[nodiscard]] std::string currency_code(Currency currency);
/// The decimal places of the minor unit; 0 for an unknown currency.
[[nodiscard]] int exponent(Currency currency);

}  // namespace base
