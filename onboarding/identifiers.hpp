#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"

// Mozambique's identifiers, and other fields of a form, as people type them: in either case, with
// spaces, dots and dashes. Each gives its one stored form. An error is `invalid_format` with no
// field, and never repeats the text.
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
/// Also a fixed line, or a foreign number that starts with + or 00.
[[nodiscard]] base::Result<std::string> parse_phone(std::string_view text);
[[nodiscard]] base::Result<std::string> parse_email(std::string_view text);
/// On one line, with single spaces and composed accents.
[[nodiscard]] base::Result<std::string> parse_words(std::string_view text);
/// The same, and it must not look like a card number.
[[nodiscard]] base::Result<std::string> parse_name(std::string_view text);
/// As YYYY-MM-DD, also from DD/MM/YYYY, as the cards print it.
[[nodiscard]] base::Result<std::string> parse_birth_date(std::string_view text);
/// For a birth date in its stored form.
[[nodiscard]] bool has_reached(std::chrono::years age, std::string_view birth_date,
                               base::Date today);
[[nodiscard]] base::Result<std::string> parse_mcc(std::string_view text);
[[nodiscard]] base::Result<std::string> parse_card_number(std::string_view text);
/// As MM/YY, also from MMYY and MM/YYYY.
[[nodiscard]] base::Result<std::string> parse_card_expiry(std::string_view text);
/// For an expiry in its stored form. A card works to the end of its month.
[[nodiscard]] bool has_expired(std::string_view expiry, base::Instant now);
/// An identity document's number of no known shape, in upper case.
[[nodiscard]] base::Result<std::string> parse_id_number(std::string_view text);
[[nodiscard]] base::Result<std::string> parse_otp(std::string_view text);

}  // namespace onboarding
