#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace base {

/// The ISO 3166-1 number. A network may name a number that this build does not know.
enum class Country : std::uint16_t { none = 0, mz = 508, za = 710 };

/// Takes two or three letters in any case, or digits with or without their leading zeros.
[[nodiscard]] std::optional<Country> parse_country(std::string_view text);

/// The two letters or, for an unknown country, its three digits.
[[nodiscard]] std::string country_code(Country country);

}  // namespace base
