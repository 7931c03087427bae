#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/money.hpp"
#include "base/time.hpp"

namespace base {

/// Writes CSV for a spreadsheet: RFC 4180 in UTF-8, with a byte order mark. Pure.
class CsvWriter {
 public:
  enum class Style {
    comma,      ///< 1,12.50
    semicolon,  ///< 1;12,50, for a spreadsheet whose language has a decimal comma.
  };

  explicit CsvWriter(Style style) : style_(style) {}

  /// Any bytes, made printable. An apostrophe goes before whatever a spreadsheet would take for a
  /// formula, and before digits that it would shorten or round.
  CsvWriter& text(std::string_view bytes);
  /// In major units. Empty if it has no currency.
  CsvWriter& amount(Money money);
  /// Such as 2026-03-14 10:15:18, in UTC. Empty for zero.
  CsvWriter& time(Instant instant);
  void end_row();

  /// What was written since the last call.
  [[nodiscard]] std::string take() { return std::exchange(out_, {}); }

 private:
  CsvWriter& cell(std::string_view written);

  Style style_;
  bool row_is_begun_ = false;
  std::string out_ = "\xEF\xBB\xBF";
};

}  // namespace base
