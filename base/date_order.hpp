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
    saw_day_first_ |= date.first > 12;
    saw_month_first_ |= date.second > 12;
  }

  /// Never `unknown`. It does not check the numbers' range. An error has no field.
  [[nodiscard]] Result<DateOrder> order_of(OpenDate date) const {
    if (stated_ != DateOrder::unknown) return stated_;
    const bool is_shown = saw_day_first_ != saw_month_first_ || date.first == date.second;
    if (!date.has_full_year || !is_shown) {
      return fail(ErrorCode::invalid_format, "",
                  fmt::format("the file does not show whether the day or the month comes first; "
                              "write dates as YYYY-MM-DD{}{}",
                              how_to_state_.empty() ? "" : ", or ", how_to_state_));
    }
    return saw_day_first_ ? DateOrder::day_first : DateOrder::month_first;
  }

 private:
  DateOrder stated_;
  std::string_view how_to_state_;
  bool saw_day_first_ = false;
  bool saw_month_first_ = false;
};

}  // namespace base
