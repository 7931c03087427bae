#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace base {

/// Excel's own limit is 32,767 characters, which fit in this many bytes of UTF-8.
inline constexpr std::size_t max_csv_cell_bytes = std::size_t{128} << 10U;
/// Empty columns after these are allowed, as a spreadsheet may write thousands.
inline constexpr std::size_t max_csv_columns = 1024;

/// Splits UTF-8 text into rows of cells, and knows nothing of headers. Imports use `CsvReader`.
class CsvScanner {
 public:
  struct Position {
    std::size_t offset = 0;
    std::size_t line = 1;
  };
  struct Fault {
    std::size_t line;
    std::size_t cell;  ///< From 0.
    std::string cause;
  };

  CsvScanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

  /// Reads a row into `cells`. After a fault it goes on with the line after the faulty cell's
  /// first.
  [[nodiscard]] Result<void, Fault> scan();
  void skip_line();

  /// Without quotes, padding and a spreadsheet's marks for text. Valid until the next scan.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  /// The number of cells up to the last one that is not empty.
  [[nodiscard]] std::size_t filled_width() const;

  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] bool at_end() const { return at_.offset >= text_.size(); }
  [[nodiscard]] Position position() const { return at_; }
  void seek(Position position) { at_ = position; }

 private:
  Result<std::string_view, std::string> scan_cell();
  Result<std::string_view, std::string> scan_quoted();
  std::string_view scan_plain();
  std::string_view unescape(std::string_view quoted);

  std::string_view text_;
  char separator_;
  Position at_;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;  ///< A deque, so that growing moves no string.
};

}  // namespace base
