#pragma once

#include "treasury/statements/reading.hpp"

namespace treasury::statements {

/// Reads the days of a spreadsheet, and drops a time that follows one.
///
/// 03/04/2026 is read only if the order was stated, or if the other days of the file, shown to
/// `learn` in a first pass, agree on one.
class DayReader {
 public:
  /// `how_to_state` ends the error for an unknown order, and must outlive the reader.
  explicit DayReader(DateOrder stated,
                     std::string_view how_to_state = "give --date-order dmy or mdy")
      : stated_(stated), how_to_state_(how_to_state) {}

  void learn(std::string_view cell);
  /// An error has no field.
  [[nodiscard]] base::Result<base::Date> read(std::string_view cell) const;

 private:
  DateOrder stated_;
  std::string_view how_to_state_;
  bool saw_day_first_ = false;
  bool saw_month_first_ = false;
};

}  // namespace treasury::statements
