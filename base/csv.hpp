#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/csv_error.hpp"
#include "base/csv_scanner.hpp"
#include "base/csv_text.hpp"
#include "base/result.hpp"

namespace base {

/// Lines above the header that are not empty.
inline constexpr std::size_t max_csv_title_lines = 100;

struct CsvColumn {
  std::string name;
  bool required = true;  ///< In the header. Whether a cell may be empty is the caller's concern.
  std::vector<std::string> aliases;
};

/// A name in the header that the caller did not give. Its cells are skipped.
struct UnknownCsvColumn {
  std::size_t place = 1;  ///< From 1.
  /// Safe to show. Empty if the name is long or has more than two digits.
  std::string name;
};

struct CsvRow {
  std::size_t line = 1;  ///< Where the row begins.
  /// UTF-8, in the order of the caller's columns, and empty for a column that the file lacks. A
  /// cell may hold line breaks and other control characters. Valid until the reader's next row.
  std::span<const std::string_view> cells;
};

/// Reads CSV as people and spreadsheets save it; docs/csv.md lists the forms. It does no I/O, and
/// one thread may use it at a time.
class CsvReader {
 public:
  /// Finds the encoding, the separator and the header. `bytes` must outlive the reader.
  [[nodiscard]] static Result<CsvReader, std::vector<CsvError>> open(
      std::string_view bytes, std::vector<CsvColumn> columns);

  /// Empty after the last row. Reading can go on after an error, to list every bad row.
  [[nodiscard]] std::optional<Result<CsvRow, CsvError>> next();
  /// Goes back to the first row, for a second pass.
  void rewind() { scanner_.seek(first_row_); }

  /// Takes an index into the caller's columns.
  [[nodiscard]] bool has_column(std::size_t column) const;
  [[nodiscard]] const std::vector<UnknownCsvColumn>& unknown_columns() const { return unknown_; }
  [[nodiscard]] std::size_t header_line() const { return header_.line; }

 private:
  /// For each named cell of a header, the index of the caller's column.
  using Layout = std::vector<std::size_t>;
  static constexpr std::size_t no_column = SIZE_MAX;

  CsvReader(DecodedText text, std::vector<CsvColumn> columns);

  [[nodiscard]] std::size_t column_named(std::string_view cell) const;
  [[nodiscard]] Layout layout_of(const CsvScanner& scanner) const;
  [[nodiscard]] bool is_complete(const Layout& layout) const;
  [[nodiscard]] std::string label(std::size_t cell) const;
  void find_header();
  [[nodiscard]] std::vector<CsvError> check_header() const;
  void read_header();
  [[nodiscard]] std::string shape_of_row() const;
  [[nodiscard]] std::vector<CsvError> check_titles();
  [[nodiscard]] bool is_header_again() const;
  [[nodiscard]] Result<CsvRow, CsvError> arrange_row(std::size_t line);

  DecodedText text_;
  std::vector<CsvColumn> columns_;
  std::vector<std::pair<std::string, std::size_t>> keys_;  ///< Each name and alias, and its column.
  CsvScanner scanner_;
  CsvScanner::Position header_;
  CsvScanner::Position first_row_;
  Layout layout_;
  std::size_t header_cells_ = 0;  ///< With any empty ones at its end.
  std::vector<UnknownCsvColumn> unknown_;
  std::vector<std::string_view> row_;
};

}  // namespace base
