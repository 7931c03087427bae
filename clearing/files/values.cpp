#include "clearing/files/values.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "iso8583/code_page.hpp"

namespace clearing::files {
namespace {

std::optional<int> small_number(std::string_view text, std::size_t digits) {
  const auto number = text.size() == digits ? base::parse_digits(text) : std::nullopt;
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::optional<base::Date> day_of_month(int year, int mmdd) {
  const auto date = std::chrono::year(year) / (mmdd / 100) / (mmdd % 100);
  return date.ok() ? std::optional(base::Date(date)) : std::nullopt;
}

std::optional<base::Date> day_of_year(int number, int ddd) {
  const std::chrono::year year(number);
  if (ddd < 1 || ddd > (year.is_leap() ? 366 : 365)) return std::nullopt;
  return base::Date(year / 1 / 1) + std::chrono::days(ddd - 1);
}

/// `in_year` gives the date in a year, if it has one there.
std::optional<base::Date> nearest_date(base::Date near, int years, const auto& in_year) {
  const int middle = static_cast<int>(std::chrono::year_month_day(near).year());
  std::optional<base::Date> best;
  for (int year = middle - years; year <= middle + years; ++year) {
    const std::optional<base::Date> date = in_year(year);
    if (date && (!best || abs(*date - near) < abs(*best - near))) best = date;
  }
  return best;
}

}  // namespace

std::string_view significant(std::string_view text) {
  return text.find_first_not_of("0 ") == std::string_view::npos ? "" : base::trim(text);
}

iso8583::Encoding wire_encoding(TextEncoding encoding) {
  return encoding == TextEncoding::ebcdic  ? iso8583::Encoding::ebcdic_500
         : encoding == TextEncoding::cp037 ? iso8583::Encoding::ebcdic_037
                                           : iso8583::Encoding::ascii;
}

void append_latin1(std::string& out, std::string_view bytes, TextEncoding encoding) {
  const std::size_t start = out.size();
  out += bytes;
  if (!is_code_page(wire_encoding(encoding))) return;
  const auto& table = code_page(wire_encoding(encoding)).to_latin1;
  for (char& c : std::span(out).subspan(start)) {
    c = static_cast<char>(table[static_cast<unsigned char>(c)]);
  }
}

std::string_view title_of(TextEncoding encoding) {
  return encoding == TextEncoding::ebcdic  ? "EBCDIC"
         : encoding == TextEncoding::cp037 ? "EBCDIC 037"
                                           : "ASCII";
}

base::Error error_at(std::uint64_t record, std::uint64_t offset, std::string_view field,
                     std::string message) {
  return {base::ErrorCode::invalid_format,
          fmt::format("record {}, offset {}{}{}", record, offset, field.empty() ? "" : ", ", field),
          std::move(message)};
}

std::optional<base::Date> read_yymmdd(std::string_view text) {
  const auto number = small_number(text, 6);
  return number ? day_of_month(2000 + *number / 10'000, *number % 10'000) : std::nullopt;
}

std::optional<base::Date> read_mmdd(std::string_view text, base::Date near) {
  const auto mmdd = small_number(text, 4);
  if (!mmdd) return std::nullopt;
  return nearest_date(near, 1, [number = *mmdd](int year) { return day_of_month(year, number); });
}

std::optional<base::Date> read_yddd(std::string_view text, base::Date near) {
  const auto yddd = small_number(text, 4);
  if (!yddd) return std::nullopt;
  return nearest_date(near, 5, [number = *yddd](int year) {
    return year % 10 == number / 1000 ? day_of_year(year, number % 1000) : std::nullopt;
  });
}

std::optional<base::Date> read_yyddd(std::string_view text) {
  const auto number = small_number(text, 5);
  return number ? day_of_year(2000 + *number / 1000, *number % 1000) : std::nullopt;
}

std::optional<std::chrono::seconds> read_hhmmss(std::string_view text) {
  const auto number = small_number(text, 6);
  if (!number) return std::nullopt;
  const int hours = *number / 10'000;
  const int minutes = *number / 100 % 100;
  const int seconds = *number % 100;
  if (hours > 23 || minutes > 59 || seconds > 59) return std::nullopt;
  return std::chrono::seconds((hours * 60 + minutes) * 60 + seconds);
}

std::optional<base::Currency> read_currency_number(std::string_view text) {
  const int number = small_number(text, 3).value_or(0);
  return number != 0 ? std::optional(static_cast<base::Currency>(number)) : std::nullopt;
}

bool pays_us(const Facts& facts) {
  const bool is_turned = (facts.kind == Kind::chargeback) != facts.is_reversal;
  return is_credit(facts.operation) != is_turned;
}

issuing::EntryMode entry_mode_of_digits(std::string_view digits) {
  using enum issuing::EntryMode;
  switch (small_number(digits, 2).value_or(0)) {
    case 1: return manual;
    case 2:
    case 90: return stripe;
    case 5:
    case 95: return chip;
    case 7:
    case 91: return contactless;
    case 79:
    case 80: return fallback;
    case 81: return ecommerce;
    case 10: return on_file;
    default: return unknown;
  }
}

void MerchantNamer::name(issuing::Message& sale, std::string_view name, std::string_view city,
                         std::string_view country) {
  country = base::trim(country);
  if (country != last_code_) {
    last_code_ = country;
    last_country_ = base::parse_country(country).value_or(base::Country::none);
  }
  sale.merchant_country = last_country_;
  text_.clear();
  for (const std::string_view part : {base::trim(name), base::trim(city), country}) {
    if (!text_.empty() && !part.empty()) text_ += ' ';
    text_ += part;
  }
  constexpr std::ptrdiff_t shortest_masked = 12;
  if (std::ranges::count_if(text_, base::is_digit) >= shortest_masked) {
    text_ = base::mask_pans_in(text_);
  }
  sale.merchant_name = base::trim(base::cut_utf8(text_, decltype(sale.merchant_name)::capacity));
}

}  // namespace clearing::files
