#include "onboarding/identifiers.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <uninorm.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/pan.hpp"
#include "base/text.hpp"
#include "wallets/iban.hpp"

namespace onboarding {
namespace {

using wallets::compact_account;

tl::unexpected<base::Error> misshapen(std::string why) {
  return base::fail(base::ErrorCode::invalid_format, "", std::move(why));
}

bool is_digits(std::string_view text, std::size_t count) {
  return text.size() == count && base::all_digits(text);
}

std::string compact_phone(std::string_view text) {
  std::string phone = compact_account(text);
  std::erase_if(phone, [](char c) { return c == '(' || c == ')'; });
  return phone;
}

/// In Unicode's NFC, since some systems send each accent as a character of its own.
std::string composed(std::string_view text) {
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> normal(
      u8_normalize(UNINORM_NFC, reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                   nullptr, &size),
      std::free);
  return normal ? std::string(reinterpret_cast<const char*>(normal.get()), size)
                : std::string(text);
}

}  // namespace

base::Result<std::string> parse_nuit(std::string_view text) {
  constexpr std::array weights{8, 9, 4, 5, 6, 7, 8, 9};
  std::string nuit = compact_account(text);
  if (!is_digits(nuit, weights.size() + 1)) return misshapen("must be a NUIT of 9 digits");
  int sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * (nuit[i] - '0');
  const int check = sum % 11 == 10 ? 1 : sum % 11;
  if (nuit.back() - '0' != check) return misshapen("its check digit is wrong");
  return nuit;
}

base::Result<std::string> parse_nib(std::string_view text) {
  const std::string typed = compact_account(text);
  std::string nib = typed.starts_with("MZ") && typed.size() > 4 ? typed.substr(4) : typed;
  if (!is_digits(nib, 21)) return misshapen("must be a NIB of 21 digits, or its IBAN");
  if (!wallets::parse_iban(typed)) return misshapen("its check digits are wrong");
  return nib;
}

base::Result<std::string> parse_nuib(std::string_view text) {
  std::string nuib = compact_account(text);
  if (!is_digits(nuib, 15)) return misshapen("must be a NUIB of 15 digits");
  return nuib;
}

base::Result<std::string> parse_bi(std::string_view text) {
  std::string bi = compact_account(text);
  if (bi.size() != 13 || !base::all_digits(bi.substr(0, 12)) || bi[12] < 'A' || bi[12] > 'Z') {
    return misshapen("must be a BI number of 12 digits and a letter");
  }
  return bi;
}

base::Result<std::string> parse_mobile(std::string_view text) {
  const std::string typed = compact_phone(text);
  for (const std::string_view country : {"", "+258", "00258", "258"}) {
    if (!typed.starts_with(country)) continue;
    const std::string national = typed.substr(country.size());
    if (is_digits(national, 9) && national[0] == '8') return "+258" + national;
  }
  return misshapen("must be a Mozambican mobile number, such as +258 84 123 4567");
}

base::Result<std::string> parse_phone(std::string_view text) {
  static const RE2 fixed_line(R"((?:\+258|00258|258)?(2\d{7}))");
  static const RE2 foreign(R"((?:\+|00)([1-9]\d{7,14}))");
  if (auto mobile = parse_mobile(text)) return mobile;
  const std::string typed = compact_phone(text);
  std::string digits;
  if (RE2::FullMatch(typed, fixed_line, &digits)) return "+258" + digits;
  if (RE2::FullMatch(typed, foreign, &digits) && !digits.starts_with("258")) return "+" + digits;
  return misshapen("must be a phone number, such as +258 84 123 4567 or 21 123 456");
}

base::Result<std::string> parse_email(std::string_view text) {
  static const RE2 address(R"(<?(?i:mailto:)?([^\s@<>:,;]+@[^\s@<>:,;.]+(?:\.[^\s@<>:,;.]+)+)>?)");
  std::string email;
  if (!RE2::FullMatch(parse_words(text).value_or(""), address, &email))
    return misshapen("must be an email address");
  return email;
}

base::Result<std::string> parse_words(std::string_view text) {
  static const RE2 unseen(
      R"([\x{200B}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2066}-\x{2069}\x{FEFF}])");
  static const RE2 gaps(R"([\s\pZ\p{Cc}]+)");
  std::string words(text);
  RE2::GlobalReplace(&words, unseen, "");
  RE2::GlobalReplace(&words, gaps, " ");
  // Last, since an unseen character may have stood between a letter and its accent.
  words = composed(base::trim(words));
  if (words.empty()) return misshapen("must not be blank");
  return words;
}

base::Result<std::string> parse_name(std::string_view text) {
  auto name = parse_words(text);
  if (name && base::has_payment_card_number(*name)) return misshapen("looks like a card number");
  return name;
}

base::Result<std::string> parse_birth_date(std::string_view text) {
  static const RE2 year_first(R"((\d{4})[-/. ](\d\d?)[-/. ](\d\d?))");
  static const RE2 day_first(R"((\d\d?)[-/. ](\d\d?)[-/. ](\d{4}))");
  const std::string typed(base::trim(text));
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  const bool is_read = RE2::FullMatch(typed, year_first, &year, &month, &day) ||
                       RE2::FullMatch(typed, day_first, &day, &month, &year);
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (!is_read || year < 1900 || !date.ok()) {
    return misshapen("must be a date such as 1990-03-14 or 14/03/1990");
  }
  return base::format_date(date);
}

bool has_reached(std::chrono::years age, std::string_view birth_date, base::Date today) {
  const std::chrono::year_month_day then = std::chrono::year_month_day(today) - age;
  // A 29 February that the year lacks would become 1 March.
  const base::Date latest =
      then.ok() ? base::Date(then) : base::Date(then.year() / then.month() / std::chrono::last);
  return birth_date <= base::format_date(latest);
}

base::Result<std::string> parse_mcc(std::string_view text) {
  std::string mcc = compact_account(text);
  if (!is_digits(mcc, 4)) return misshapen("must be a merchant category code of 4 digits");
  return mcc;
}

base::Result<std::string> parse_card_number(std::string_view text) {
  std::string number = compact_account(text);
  if (!base::Pan::parse(number)) return misshapen("must be a card's number");
  if (!base::passes_luhn(number)) return misshapen("its check digit is wrong");
  return number;
}

base::Result<std::string> parse_card_expiry(std::string_view text) {
  static const RE2 expiry(R"((0[1-9]|1[0-2]|[1-9]\b) *[-/.]? *(?:20)?(\d\d))");
  int month = 0;
  int year = 0;
  if (!RE2::FullMatch(std::string(base::trim(text)), expiry, &month, &year)) {
    return misshapen("must be a month and a year, such as 03/29");
  }
  return fmt::format("{:02}/{:02}", month, year);
}

bool has_expired(std::string_view expiry, base::Instant now) {
  const std::string month = fmt::format("20{}-{}", expiry.substr(3), expiry.substr(0, 2));
  return month < base::format_instant(now).substr(0, month.size());
}

base::Result<std::string> parse_id_number(std::string_view text) {
  if (std::ranges::count_if(text, base::is_digit) < 4)
    return misshapen("must be the card's whole number");
  return base::to_upper(text);
}

base::Result<std::string> parse_otp(std::string_view text) {
  std::string code = compact_account(text);
  if (code.size() < 4 || code.size() > 10 || !base::all_digits(code))
    return misshapen("must be the code's digits");
  return code;
}

}  // namespace onboarding
