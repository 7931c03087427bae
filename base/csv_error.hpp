#pragma once

#include <cstddef>
#include <string>

namespace base {

/// A fault in an imported file. It never quotes a cell, which could hold a card number.
struct CsvError {
  std::size_t line = 1;  ///< Counted from 1, as an editor does.
  /// The column's name as the caller knows it, else its place from 1. Empty for a whole row.
  std::string column;
  std::string cause;

  /// Such as "line 7, column balance: the amount is missing".
  [[nodiscard]] std::string text() const {
    return "line " + std::to_string(line) + (column.empty() ? "" : ", column " + column) + ": " +
           cause;
  }

  friend bool operator==(const CsvError&, const CsvError&) = default;
};

}  // namespace base
