#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace base {

/// The ISO 4217 number. A network may name a number that this build does not know.
enum class Currency : std::uint16_t { none = 0, usd = 840, mzn = 943, eur = 978 };

/// Takes ISO 4217 letters in any case, or digits with or without their leading zeros.
[[nodiscard]] std::optional<Currency> parse_currency(std::string_view text);

[[nodiscard]] bool is_known(Currency currency);
/// The three letters or, for an unknown currency, its three digits.
[[nodiscard]] std::string currency_code(Currency currency);
/// The decimal places of the minor unit; 0 for an unknown currency.
[[nodiscard]] int exponent(Currency currency);

}  // namespace base
