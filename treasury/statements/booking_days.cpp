#include "treasury/statements/booking_days.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

#include "base/text.hpp"
#include "treasury/statements/formats.hpp"

namespace treasury::statements {
namespace {

struct DayPart {
  int value = 0;
  std::size_t digits = 0;  ///< Zero for a month's name.
};
using DayParts = std::array<DayPart, 3>;

/// By its English or Portuguese name, or at least three letters of that; zero for none.
int month_named(std::string_view word) {
  constexpr std::string_view names[] = {
      " january janeiro", " february fevereiro", " march março marÇo marco",
      " april abril",     " may maio",           " june junho",
      " july julho",      " august agosto",      " september setembro",
      " october outubro", " november novembro",  " december dezembro"};
  const std::string start = " " + base::to_lower(word);
  for (int month = 0; month < 12 && word.size() >= 3; ++month) {
    if (names[month].find(start) != std::string_view::npos) return month + 1;
  }
  return 0;
}

/// A full stop, a time of day or a zone. Anything else means that the date was mistyped.
bool may_follow_a_day(std::string_view rest) {
  static const RE2 time_and_zone(fmt::format(
      R"(\.?(?:(?:[T:]|,?{gap}+(?:- |at |às )?){time}{zone}|{basic_time}{zone}|{db2_time})"
      R"(|{gap}?{days_zone})?)",
      fmt::arg("gap", R"(\p{Zs})"),
      fmt::arg("time", R"((?:[01]?\d|2[0-4])(?:h|[:.h][0-5]\d(?:[:.](?:[0-5]\d|60)(?:[.,:]\d+)?)?)"
                       R"((?i:\p{Zs}?[ap]\.?\p{Zs}?m\.?)?|(?i:\p{Zs}?[ap]\.?\p{Zs}?m\.?)))"),
      fmt::arg("zone", R"((?:Z| [A-Z]{3,4}| [A-Z][a-z]+/[A-Za-z_]+)?)"
                       R"((?: ?[-+]\d\d?(?::?\d\d)?(?: [A-Z]{3,4})?)?)"),
      fmt::arg("basic_time", R"(T(?:[01]\d|2[0-4])[0-5]\d(?:(?:[0-5]\d|60)(?:[.,]\d+)?)?)"),
      fmt::arg("db2_time", R"(-\d\d\.\d\d\.\d\d\.\d{6})"),
      // With no time before it, "-03" or "-2026" is more likely a part of another date.
      fmt::arg("days_zone", R"((?:Z|UTC|GMT|\+\d\d(?::?\d\d)?|-\d\d:\d\d))")));
  // As in "13.03.2026 - 14.04", which may as well be a period.
  static const RE2 end_of_period(R"(\.?\p{Zs}+- \d+\.\d+(?:\.\d*)?)");
  const re2::StringPiece text(rest.data(), rest.size());
  return rest.empty() ||
         (RE2::FullMatch(text, time_and_zone) && !RE2::FullMatch(text, end_of_period));
}

/// Each of these two takes the date from the front of the cell.
std::optional<DayParts> take_compact_day(std::string_view& cell) {
  constexpr std::size_t digits = 8;
  if (std::min(cell.find_first_not_of("0123456789"), cell.size()) != digits) return std::nullopt;
  const auto number = static_cast<int>(base::parse_digits(cell.substr(0, digits)).value_or(0));
  cell.remove_prefix(digits);
  // No month is 19 or 20, so there these are a century, and the year comes last.
  if (const int third_pair = number / 100 % 100; third_pair == 19 || third_pair == 20)
    return DayParts{{{number / 1'000'000, 2}, {number / 10'000 % 100, 2}, {number % 10'000, 4}}};
  return DayParts{{{number / 10'000, 4}, {number / 100 % 100, 2}, {number % 100, 2}}};
}

std::optional<DayParts> take_spelled_day(std::string_view& cell) {
  DayParts parts;
  for (DayPart& part : parts) {
    cell.remove_prefix(std::min(cell.find_first_not_of("-/., "), cell.size()));
    if (&part != parts.data() && base::to_lower(cell.substr(0, 3)) == "de ") cell.remove_prefix(3);
    if (cell.empty()) return std::nullopt;
    const bool is_number = base::is_digit(cell.front());
    const std::string_view word = cell.substr(0, is_number ? cell.find_first_not_of("0123456789")
                                                           : cell.find_first_of("-/., 0123456789"));
    if (is_number && (word.size() == 3 || word.size() > 4)) return std::nullopt;
    part = is_number ? DayPart{static_cast<int>(base::parse_digits(word).value_or(0)), word.size()}
                     : DayPart{month_named(word), 0};
    if (!is_number && part.value == 0) return std::nullopt;
    cell.remove_prefix(word.size());
  }
  return parts;
}

base::Result<DayParts> split_day(std::string_view cell) {
  auto parts = take_compact_day(cell);
  if (!parts) parts = take_spelled_day(cell);
  if (!parts) return unreadable("", "this is not a date; write it as YYYY-MM-DD");
  // As in "Mar 13 09:15:18". Only a full year can stand before a colon, as SAS writes it.
  const bool ends_in_an_hour = cell.starts_with(':') && parts->back().digits != 4;
  if (!ends_in_an_hour && may_follow_a_day(cell)) return *parts;
  return unreadable("", "what follows the date is not a time; write it as YYYY-MM-DD");
}

base::Result<base::Date> day_of(DayPart year, DayPart month, DayPart day) {
  const int full_year = year.value + (year.digits == 2 ? 2000 : 0);
  if (full_year >= 1900 && full_year < 2100 && month.value <= 12 && day.value <= 31) {
    const auto date = std::chrono::year(full_year) / month.value / day.value;
    if (date.ok() && day.digits > 0) return base::Date(date);
  }
  return unreadable("", "there is no such date; write it as YYYY-MM-DD");
}

}  // namespace

void DayReader::learn(std::string_view cell) {
  const auto parts = split_day(cell);
  if (!parts) return;
  const auto [first, second, third] = *parts;
  if (first.digits == 0 || second.digits == 0) return;
  order_.learn({first.value, second.value, third.digits == 4});
}

base::Result<base::Date> DayReader::read(std::string_view cell) const {
  const auto parts = split_day(cell);
  if (!parts) return base::fail(parts);
  const auto [first, second, third] = *parts;
  if (first.digits == 4) return day_of(first, second, third);
  if (second.digits == 0) return day_of(third, second, first);
  if (first.digits == 0) return day_of(third, first, second);
  const auto order = order_.order_of({first.value, second.value, third.digits == 4});
  if (!order) return base::fail(order);
  return order == base::DateOrder::day_first ? day_of(third, second, first)
                                             : day_of(third, first, second);
}

}  // namespace treasury::statements
