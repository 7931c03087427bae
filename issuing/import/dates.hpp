#pragma once

#include <string_view>

#include "base/date_order.hpp"
#include "base/time.hpp"

// Dates as people and spreadsheets save them. Pure. An error has no field and quotes nothing.
namespace issuing::imports {

/// Gives the number YYMM.
[[nodiscard]] base::Result<std::uint16_t> read_expiry(std::string_view cell);

/// Reads a date with an optional time, which is UTC unless it has an offset. Show it all of a
/// file's dates first, with `learn`.
class DateReader {
 public:
  explicit DateReader(base::DateOrder stated = base::DateOrder::unknown) : order_(stated) {}

  void learn(std::string_view cell);
  [[nodiscard]] base::Result<base::Instant> read(std::string_view cell) const;

 private:
  base::FileDateOrder order_;
};

/// A message's transmission time, as the number MMDDhhmmss; zero for an empty cell.
[[nodiscard]] base::Result<std::uint64_t> read_transmission_time(std::string_view cell,
                                                                 const DateReader& dates);

}  // namespace issuing::imports
