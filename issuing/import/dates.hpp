#pragma once

#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"

// Dates as people and spreadsheets save them. Pure. An error has no field and quotes nothing.
namespace issuing::imports {

/// Gives the number YYMM.
[[nodiscard]] base::Result<std::uint16_t> read_expiry(std::string_view cell);

enum class DateOrder { unknown, day_first, month_first };

/// Reads a date with an optional time, which is UTC unless it has an offset.
///
/// 03/04/2026 is read only if the order was stated, or if the other dates of the file, shown to
/// `learn` in a first pass, agree on one.
class DateReader {
 public:
  explicit DateReader(DateOrder stated = DateOrder::unknown) : stated_(stated) {}

  void learn(std::string_view cell);
  [[nodiscard]] base::Result<base::Instant> read(std::string_view cell) const;

 private:
  DateOrder stated_;
  bool saw_day_first_ = false;
  bool saw_month_first_ = false;
};

/// A message's transmission time, as the number MMDDhhmmss; zero for an empty cell.
[[nodiscard]] base::Result<std::uint64_t> read_transmission_time(std::string_view cell,
                                                                 const DateReader& dates);

}  // namespace issuing::imports
