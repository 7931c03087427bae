#include "base/time.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace base {
namespace {

namespace chrono = std::chrono;

bool take(std::string_view& text, std::string_view any_of) {
  if (text.empty() || any_of.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<int> take_number(std::string_view& text, std::size_t fewest, std::size_t most) {
  std::size_t size = 0;
  int value = 0;
  for (; size < most && size < text.size() && is_digit(text[size]); ++size) {
    value = value * 10 + (text[size] - '0');
  }
  text.remove_prefix(size);
  return size >= fewest ? std::optional(value) : std::nullopt;
}

std::optional<Date> take_date(std::string_view& text) {
  const auto year = take_number(text, 4, 4);
  const std::size_t fewest = take(text, "-/.") ? 1 : 2;
  const auto month = take_number(text, fewest, 2);
  take(text, "-/.");
  const auto day = take_number(text, fewest, 2);
  if (!year || !month || !day) return std::nullopt;
  const chrono::year_month_day date = chrono::year(*year) / *month / *day;
  return date.ok() ? std::optional<Date>(date) : std::nullopt;
}

std::optional<chrono::microseconds> take_time(std::string_view& text) {
  const auto hour = take_number(text, 1, 2);
  const auto minute = take(text, ":") ? take_number(text, 2, 2) : std::nullopt;
  const auto second = take(text, ":") ? take_number(text, 2, 2) : 0;
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 60) return {};
  chrono::microseconds time = chrono::seconds(*hour * 3600 + *minute * 60 + *second);
  if (take(text, ".,")) {
    for (int unit = 100'000; const auto digit = take_number(text, 1, 1); unit /= 10) {
      time += chrono::microseconds(*digit * unit);
    }
  }
  return time;
}

std::optional<chrono::minutes> parse_offset(std::string_view text) {
  if (text.empty() || text == "Z" || text == "z" || text == "UTC") return chrono::minutes(0);
  const int sign = text.front() == '-' ? -1 : 1;
  if (!take(text, "+-")) return std::nullopt;
  const auto hours = take_number(text, 2, 2);
  take(text, ":");
  const auto minutes = text.empty() ? 0 : take_number(text, 2, 2);
  if (!hours || !minutes || !text.empty() || *hours > 23 || *minutes > 59) return std::nullopt;
  return chrono::minutes(sign * (*hours * 60 + *minutes));
}

}  // namespace

Instant wall_clock() { return chrono::floor<chrono::microseconds>(chrono::system_clock::now()); }

std::string format_date(Date date) {
  const chrono::year_month_day parts(date);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(parts.year()),
                     static_cast<unsigned>(parts.month()), static_cast<unsigned>(parts.day()));
}

std::string format_instant(Instant instant) {
  const Date date = chrono::floor<chrono::days>(instant);
  const chrono::hh_mm_ss time(instant - date);
  return fmt::format("{}T{:02}:{:02}:{:02}.{:06}Z", format_date(date), time.hours().count(),
                     time.minutes().count(), time.seconds().count(), time.subseconds().count());
}

std::string format_stamp(Instant instant) {
  std::string digits = format_instant(instant);
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  return digits.substr(2, 12);
}

std::optional<Instant> parse_instant(std::string_view text) {
  const auto date = take_date(text);
  if (!date) return std::nullopt;
  if (text.empty()) return Instant(*date);
  const auto time = take(text, "Tt ") ? take_time(text) : std::nullopt;
  const auto offset = parse_offset(trim(text));
  if (!time || !offset) return std::nullopt;
  return *date + *time - *offset;
}

}  // namespace base
