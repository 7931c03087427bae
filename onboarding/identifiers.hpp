#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

// Mozambique's identifiers, as people type them: in either case, with spaces, dots and dashes. Each
// gives its one stored form. An error is `invalid_format` with no field, and never repeats the
// text.
namespace onboarding {

/// The tax number: nine digits, of which the last checks the rest.
[[nodiscard]] base::Result<std::string> parse_nuit(std::string_view text);
/// A bank account's 21 digits, also from its IBAN.
[[nodiscard]] base::Result<std::string> parse_nib(std::string_view text);
/// A bank customer's 15 digits. The rule of its check digit is not public.
[[nodiscard]] base::Result<std::string> parse_nuib(std::string_view text);
/// An identity card's 12 digits and a letter.
[[nodiscard]] base::Result<std::string> parse_bi(std::string_view text);
/// As +258 and nine digits. Which operator has its prefix is not asked.
[[nodiscard]] base::Result<std::string> parse_mobile(std::string_view text);

}  // namespace onboarding
