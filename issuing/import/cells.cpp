#include "issuing/import/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/csv_text.hpp"
#include "base/text.hpp"

namespace issuing::imports {
namespace {

constexpr std::size_t shortest_offset = 4;
constexpr std::size_t longest_offset = 12;
namespace chrono = std::chrono;
constexpr auto npos = std::string_view::npos;

tl::unexpected<base::Error> malformed(std::string message) {
  return base::fail(base::ErrorCode::invalid_format, "", std::move(message));
}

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

/// Such as 1.23E+11. Without a sign or a decimal mark, 12E345 is an ordinary code.
bool is_scientific(std::string_view cell) {
  const std::size_t e = cell.find_first_of("Ee");
  if (e == npos || !base::is_digit(cell.front())) return false;
  const std::string_view mantissa = cell.substr(0, e);
  const std::string_view power = cell.substr(e + 1);
  if (mantissa.find_first_not_of("0123456789.,") != npos) return false;
  if (power.starts_with('+')) return base::all_digits(power.substr(1));
  return base::all_digits(power) && !base::all_digits(mantissa);
}

std::string padded(std::string_view digits, std::size_t width) {
  return std::string(width - digits.size(), '0').append(digits);
}

bool has_year_last(const Parts& date) {
  return date.count == 3 && date.numbers[0].digits <= 2 && date.numbers[1].digits <= 2 &&
         (date.numbers[2].digits == 4 || date.numbers[2].digits == 2);
}

DateOrder order_shown_by(const Parts& date) {
  if (date.numbers[2].digits != 4) return DateOrder::unknown;  // The year could be any part.
  return date.numbers[0].value > 12   ? DateOrder::day_first
         : date.numbers[1].value > 12 ? DateOrder::month_first
                                      : DateOrder::unknown;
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

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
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

base::Result<> check_identifier(std::string_view cell) {
  if (!is_scientific(cell)) return {};
  return malformed(
      "a spreadsheet put this in scientific notation and may have lost digits; export it again "
      "from its source, with the column formatted as text");
}

base::Result<std::string> read_digits(std::string_view cell, std::size_t width) {
  if (cell.empty()) return std::string();
  if (const auto whole = check_identifier(cell); !whole) return base::fail(whole);
  while (cell.size() > width && cell.front() == '0') cell.remove_prefix(1);
  if (cell.size() <= width && base::all_digits(cell)) return padded(cell, width);
  return malformed(width == 1 ? "this must be one digit"
                              : fmt::format("this must be at most {} digits", width));
}

void OffsetReader::learn(std::string_view cell) {
  if (!base::all_digits(cell) || cell.size() > longest_offset) return;
  longest_ = std::max(longest_, cell.size());
  keeps_zeros_ = keeps_zeros_ || (cell.size() >= shortest_offset && cell.front() == '0');
}

base::Result<std::string> OffsetReader::read(std::string_view cell,
                                             std::optional<std::size_t> pin_length) const {
  if (pin_length || cell.empty()) return read_digits(cell, pin_length.value_or(0));
  if (const auto whole = check_identifier(cell); !whole) return base::fail(whole);
  if (!base::all_digits(cell) || cell.size() > longest_offset) {
    return malformed("an offset must be 4 to 12 digits");
  }
  if (longest_ <= shortest_offset) return padded(cell, shortest_offset);
  if (cell.size() == longest_ || (keeps_zeros_ && cell.size() >= shortest_offset)) {
    return std::string(cell);
  }
  return malformed(
      "other offsets are longer, so a spreadsheet may have dropped leading zeros from this one; "
      "add the column pin_length, or format the column as text");
}

base::Result<std::string> read_code(std::string_view cell, std::size_t most, Width width) {
  if (cell.find_first_not_of('0') == npos) return std::string();
  if (const auto whole = check_identifier(cell); !whole) return base::fail(whole);
  const bool digits = base::all_digits(cell);
  if (!digits && cell.find_first_not_of("0123456789.,") == npos) {
    return malformed("this was saved as an amount; format the column as text");
  }
  if (cell.size() > most || std::ranges::any_of(cell, [](char c) { return c < ' ' || c > '~'; })) {
    return malformed(fmt::format("this must be at most {} ASCII characters", most));
  }
  return digits && width == Width::fixed ? padded(cell, most) : std::string(cell);
}

base::Result<bool> read_yes_no(std::string_view cell) {
  const std::string word = base::to_lower(cell);
  if (word == "yes" || word == "y" || word == "true" || word == "1") return true;
  if (word == "no" || word == "n" || word == "false" || word == "0" || word.empty()) return false;
  return malformed("this must be yes or no");
}

void DateReader::learn(std::string_view cell) {
  const Parts date = split_numbers(cell);
  if (!has_year_last(date)) return;
  saw_day_first_ |= order_shown_by(date) == DateOrder::day_first;
  saw_month_first_ |= order_shown_by(date) == DateOrder::month_first;
}

base::Result<base::Instant> DateReader::read(std::string_view cell) const {
  const Parts date = split_numbers(cell);
  if (!has_year_last(date)) return read_year_first(cell);
  const auto [first, second, year] = date.numbers;
  const bool agreed = saw_day_first_ != saw_month_first_;
  if (stated_ == DateOrder::unknown &&
      (year.digits == 2 || (!agreed && first.value != second.value))) {
    return malformed(
        "the file does not show whether the day or the month comes first; write dates as "
        "YYYY-MM-DD, or give --date-order dmy or mdy");
  }
  const bool day_first =
      stated_ == DateOrder::unknown ? saw_day_first_ : stated_ == DateOrder::day_first;
  const int month = day_first ? second.value : first.value;
  if (!is_month(month)) {
    return malformed(
        fmt::format("this is not a date with the {} first", day_first ? "day" : "month"));
  }
  return read_year_first(fmt::format("{}-{}-{}{}", year.value + (year.digits == 2 ? 2000 : 0),
                                     month, day_first ? first.value : second.value, date.rest));
}

base::Result<std::uint64_t> read_transmission_time(std::string_view cell, const DateReader& dates) {
  if (cell.find_first_not_of('0') == npos) return 0;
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

bool is_misspelling(std::string_view name, std::string_view known) {
  const std::string written = base::column_key(name);
  const std::string meant = base::column_key(known);
  // One letter turns pvv into cvv, which is another thing.
  if (meant.size() <= 4) return std::ranges::is_permutation(written, meant);
  return edit_distance(written, meant) <= (meant.size() >= 8 ? 2U : 1U);
}

}  // namespace issuing::imports
