#include "issuing/import/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/csv_text.hpp"
#include "base/text.hpp"
#include "issuing/import/cells.hpp"

namespace issuing::imports {
namespace {

namespace chrono = std::chrono;

struct Number {
  int value = 0;
  std::size_t digits = 0;
};

/// Up to three numbers with `-`, `/` or `.` between them, and what follows.
struct Parts {
  std::array<Number, 3> numbers;
  std::size_t count = 0;
  std::string_view rest;
};

Parts split_numbers(std::string_view text) {
  Parts parts;
  for (Number& number : parts.numbers) {
    if (parts.count > 0) {
      if (text.size() < 2 || text.find_first_of("-/.") != 0 || !base::is_digit(text[1])) break;
      text.remove_prefix(1);
    }
    for (; !text.empty() && base::is_digit(text.front()) && number.digits < 8; ++number.digits) {
      number.value = number.value * 10 + (text.front() - '0');
      text.remove_prefix(1);
    }
    if (number.digits == 0) break;
    ++parts.count;
  }
  parts.rest = text;
  return parts;
}

bool is_month(int number) { return number >= 1 && number <= 12; }

base::Result<std::uint16_t> expiry_of(Number year, int month) {
  if (!is_month(month)) return malformed("the expiry's month must be from 1 to 12");
  if (year.digits == 4 ? year.value / 100 != 20 : year.digits != 2) {
    return malformed("the expiry's year must be from 2000 to 2099");
  }
  return static_cast<std::uint16_t>(year.value % 100 * 100 + month);
}

base::Result<std::uint16_t> expiry_of_digits(Number yymm) {
  const int first = yymm.value / 100;
  const int last = yymm.value % 100;
  if (yymm.digits == 6) return expiry_of({first, 4}, last);
  if (!is_month(last) && is_month(first)) {
    return malformed(
        "the expiry must be YYMM, and this one is valid only as MMYY; put the year first in every "
        "row, or write MM/YY");
  }
  return expiry_of({first, 2}, last);
}

base::Result<std::uint16_t> expiry_of_pair(Number first, Number second) {
  if (first.digits == 4 || first.value > 12) return expiry_of(first, second.value);
  if (second.digits <= 2 && is_month(second.value) && first.value != second.value) {
    return malformed("either part of the expiry could be the month; write it as YYMM or MM/YYYY");
  }
  return expiry_of(second, first.value);
}

bool has_year_last(const Parts& date) {
  return date.count == 3 && date.numbers[0].digits <= 2 && date.numbers[1].digits <= 2 &&
         (date.numbers[2].digits == 4 || date.numbers[2].digits == 2);
}

base::OpenDate open_date(const Parts& date) {
  return {date.numbers[0].value, date.numbers[1].value, date.numbers[2].digits == 4};
}

/// As base::parse_instant, and also with AM or PM.
base::Result<base::Instant> read_year_first(std::string_view text) {
  const std::string suffix = text.size() > 2 ? base::to_lower(text.substr(text.size() - 2)) : "";
  const bool half_day = suffix == "am" || suffix == "pm";
  if (half_day) text = base::trim_blanks(text.substr(0, text.size() - 2));
  if (const auto instant = base::parse_instant(text)) {
    if (!half_day) return *instant;
    const auto hour =
        chrono::floor<chrono::hours>(*instant - chrono::floor<chrono::days>(*instant));
    const auto meant = hour % 12 + chrono::hours(suffix == "pm" ? 12 : 0);
    if (hour.count() >= 1 && hour.count() <= 12) return *instant - hour + meant;
  }
  return malformed("this is not a date; write it as YYYY-MM-DD, with an optional hh:mm:ss");
}

}  // namespace

base::Result<std::uint16_t> read_expiry(std::string_view cell) {
  if (cell.empty()) return base::fail(base::ErrorCode::required, "", "the expiry is missing");
  const auto [numbers, count, rest] = split_numbers(cell);
  const std::size_t digits = numbers[0].digits;
  if (rest.empty()) {
    if (count == 1 && (digits == 3 || digits == 4 || digits == 6)) {
      return expiry_of_digits(numbers[0]);
    }
    if (count == 2) return expiry_of_pair(numbers[0], numbers[1]);
    if (count == 3 && digits == 4 && base::parse_instant(cell)) {
      return expiry_of(numbers[0], numbers[1].value);
    }
  }
  return malformed(
      "the expiry must be YYMM, MM/YY, MM/YYYY or YYYY-MM; if a spreadsheet made a date of it, "
      "format the column as text");
}

void DateReader::learn(std::string_view cell) {
  const Parts date = split_numbers(cell);
  if (has_year_last(date)) order_.learn(open_date(date));
}

base::Result<base::Instant> DateReader::read(std::string_view cell) const {
  const Parts date = split_numbers(cell);
  if (!has_year_last(date)) return read_year_first(cell);
  const base::OpenDate open = open_date(date);
  const auto order = order_.order_of(open);
  if (!order) return base::fail(order);
  const bool is_day_first = order == base::DateOrder::day_first;
  const int day = is_day_first ? open.first : open.second;
  const int month = is_day_first ? open.second : open.first;
  if (!is_month(month)) {
    return malformed(
        fmt::format("this is not a date with the {} first", is_day_first ? "day" : "month"));
  }
  const Number year = date.numbers[2];
  return read_year_first(
      fmt::format("{}-{}-{}{}", year.value + (year.digits == 2 ? 2000 : 0), month, day, date.rest));
}

base::Result<std::uint64_t> read_transmission_time(std::string_view cell, const DateReader& dates) {
  if (cell.find_first_not_of('0') == std::string_view::npos) return 0;
  if (const auto whole = check_identifier(cell); !whole) return base::fail(whole);
  if (std::ranges::count(cell, ':') >= 2) {
    return dates.read(cell).map([](base::Instant instant) {
      std::uint64_t number = 0;
      for (const char c : base::format_instant(instant).substr(5, 14)) {
        if (base::is_digit(c)) number = number * 10 + static_cast<std::uint64_t>(c - '0');
      }
      return number;
    });
  }
  const std::uint64_t number = base::parse_digits(cell).value_or(0);
  const auto part = [&](std::uint64_t unit) { return number / unit % 100; };
  // In a leap year, so that 29 February passes.
  const auto valid =
      base::parse_instant(fmt::format("2000-{}-{} {}:{:02}:{:02}", part(100'000'000),
                                      part(1'000'000), part(10'000), part(100), part(1)));
  if (valid && cell.size() <= 10) return number;
  return malformed("the transmission time must be MMDDhhmmss, or a date and time with seconds");
}

}  // namespace issuing::imports
