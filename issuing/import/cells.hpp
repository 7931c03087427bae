#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"

// Values as people and spreadsheets save them. Pure. An error has no field and quotes nothing.
namespace issuing::imports {

/// Gives the number YYMM.
[[nodiscard]] base::Result<std::uint16_t> read_expiry(std::string_view cell);

/// Digits of a fixed width, with the zeros put back that a spreadsheet drops. Empty stays empty.
[[nodiscard]] base::Result<std::string> read_digits(std::string_view cell, std::size_t width);

/// Reads an IBM 3624 offset, which is as long as its PIN, so that lost zeros are not always plain.
/// The file's offsets, shown to `learn` in a first pass, tell whether it has kept them.
class OffsetReader {
 public:
  void learn(std::string_view cell);
  /// Empty stays empty.
  [[nodiscard]] base::Result<std::string> read(std::string_view cell,
                                               std::optional<std::size_t> pin_length) const;

 private:
  std::size_t longest_ = 0;
  bool keeps_zeros_ = false;
};

/// Any text that is not a number which a spreadsheet has mangled.
[[nodiscard]] base::Result<> check_identifier(std::string_view cell);

enum class Width {
  fixed,  ///< So digits that fall short of it have lost their leading zeros.
  variable,
};
/// An identifier of a network's message: up to `most` ASCII characters.
[[nodiscard]] base::Result<std::string> read_code(std::string_view cell, std::size_t most,
                                                  Width width);

/// False for an empty cell.
[[nodiscard]] base::Result<bool> read_yes_no(std::string_view cell);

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

/// Whether a column's name is a slip of the keyboard away from `known`.
[[nodiscard]] bool is_misspelling(std::string_view name, std::string_view known);

}  // namespace issuing::imports
