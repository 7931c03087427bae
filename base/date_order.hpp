#pragma once

#include <fmt/core.h>

#include "base/result.hpp"

namespace base {

enum class DateOrder { unknown, day_first, month_first };

/// The numbers of a date such as 03/04/2026, in which the day and the month could be either way.
struct OpenDate {
  int first = 0;
  int second = 0;
  bool has_full_year = false;  ///< Without it, the year could be any of the three.
};

/// The order of a file's dates: the one that was stated, or else the one on which all agree that
/// were shown to `learn` in a first pass.
class FileDateOrder {
 public:
  /// `how_to_state` ends the error for an unknown order, and must outlive this. It may be empty.
  explicit FileDateOrder(DateOrder stated,
                         std::string_view how_to_state = "give --date-order dmy or mdy")
      : stated_(stated), how_to_state_(how_to_state) {}

  void learn(OpenDate date) {
    // One that is wrong either way must not put the file's good dates in doubt.
    if (!date.has_full_year || (date.first > 12 && date.second > 12)) return;
    if (date.first > 12 && day_first_++ == 0) with_day_first_ = date;
    if (date.second > 12 && month_first_++ == 0) with_month_first_ = date;
  }

  /// Never `unknown`. It does not check the numbers' range. An error has no field.
  [[nodiscard]] Result<DateOrder> order_of(OpenDate date) const {
    if (stated_ != DateOrder::unknown) return stated_;
    if (!date.has_full_year)
      return doubt("with a year of two digits, the file does not show the order of a date");
    const bool is_day_first = day_first_ >= month_first_;
    const DateOrder usual = is_day_first ? DateOrder::day_first : DateOrder::month_first;
    if (date.first == date.second) return usual;
    if (day_first_ + month_first_ == 0)
      return doubt("the file does not show whether the day or the month comes first");
    const bool all_agree = day_first_ == 0 || month_first_ == 0;
    if (all_agree || (is_day_first ? date.first : date.second) > 12) return usual;
    if (date.first <= 12 && date.second <= 12) {
      return doubt(fmt::format(
          "some of the file's dates have the day first, and some the month, as {:02}/{:02} and "
          "{:02}/{:02}",
          with_day_first_.first, with_day_first_.second, with_month_first_.first,
          with_month_first_.second));
    }
    return fail(ErrorCode::invalid_format, "",
                fmt::format("other dates in the file have the {} first, and this one cannot",
                            is_day_first ? "day" : "month"));
  }

 private:
  [[nodiscard]] tl::unexpected<Error> doubt(std::string_view why) const {
    return fail(ErrorCode::invalid_format, "",
                fmt::format("{}; write dates as YYYY-MM-DD{}{}", why,
                            how_to_state_.empty() ? "" : ", or ", how_to_state_));
  }

  DateOrder stated_;
  std::string_view how_to_state_;
  std::size_t day_first_ = 0;
  std::size_t month_first_ = 0;
  OpenDate with_day_first_;  ///< The first of each, by which a user can find the odd row.
  OpenDate with_month_first_;
};

}  // namespace base
