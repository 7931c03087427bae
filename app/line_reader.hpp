#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace app {

inline constexpr std::size_t max_line_bytes = std::size_t{1024} * 1024;

/// Reads a stream a line at a time, in bounded memory, as soon as each line has come.
class LineReader {
 public:
  explicit LineReader(std::istream& in) : in_(in), buffer_(max_line_bytes + 1, '\0') {}

  /// Moves to the next line, and returns false at the end. Fails for UTF-16 or a read error.
  [[nodiscard]] base::Result<bool> next();

  /// Without a byte order mark or a line ending. Valid until `next`.
  [[nodiscard]] std::string_view line() const { return line_; }
  /// Whether the line had more than `max_line_bytes`, and was cut.
  [[nodiscard]] bool too_long() const { return too_long_; }
  /// Counted from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  std::istream& in_;
  std::string buffer_;
  std::string_view line_;
  bool too_long_ = false;
  std::size_t number_ = 0;
};

}  // namespace app
