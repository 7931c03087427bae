#pragma once

#include "treasury/statements/reading.hpp"

namespace treasury::statements {

/// Reads the days of a spreadsheet, and drops a time that follows one. Show it all of a file's days
/// first, with `learn`.
class DayReader {
 public:
  explicit DayReader(base::FileDateOrder order) : order_(order) {}

  void learn(std::string_view cell);
  /// An error has no field.
  [[nodiscard]] base::Result<base::Date> read(std::string_view cell) const;

 private:
  base::FileDateOrder order_;
};

}  // namespace treasury::statements
