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

struct DayAndMonth {
  int day = 0;
  int month = 0;
  DateOrder order{};
};

/// The order of a file's dates: the one that was stated, or else the one on which all agree that
/// were shown to `learn` in a first pass.
class FileDateOrder {
 public:
  /// `how_to_state` ends the error for an unknown order, and must outlive this.
  explicit FileDateOrder(DateOrder stated,
                         std::string_view how_to_state = "give --date-order dmy or mdy")
      : stated_(stated), how_to_state_(how_to_state) {}

  void learn(OpenDate date) {
    // One that is wrong either way must not put the file's good dates in doubt.
    if (!date.has_full_year || (date.first > 12 && date.second > 12)) return;
    saw_day_first_ |= date.first > 12;
    saw_month_first_ |= date.second > 12;
  }

  /// It does not check their range. An error has no field.
  [[nodiscard]] Result<DayAndMonth> read(OpenDate date) const {
    const bool is_shown = saw_day_first_ != saw_month_first_ || date.first == date.second;
    if (stated_ == DateOrder::unknown && !(date.has_full_year && is_shown)) {
      return fail(ErrorCode::invalid_format, "",
                  fmt::format("the file does not show whether the day or the month comes first; "
                              "write dates as YYYY-MM-DD, or {}",
                              how_to_state_));
    }
    if (stated_ == DateOrder::unknown ? saw_day_first_ : stated_ == DateOrder::day_first) {
      return DayAndMonth{date.first, date.second, DateOrder::day_first};
    }
    return DayAndMonth{date.second, date.first, DateOrder::month_first};
  }

 private:
  DateOrder stated_;
  std::string_view how_to_state_;
  bool saw_day_first_ = false;
  bool saw_month_first_ = false;
};

}  // namespace base
