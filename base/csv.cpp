#include "base/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/invariant.hpp"
#include "base/text.hpp"

namespace base {
namespace {

constexpr std::size_t max_shown_name_bytes = 64;

std::string safe_name(std::string_view cell) {
  const bool safe =
      cell.size() <= max_shown_name_bytes && std::ranges::count_if(cell, is_digit) <= 2;
  return safe ? printable(cell) : "";
}

/// Whether two neighbours could be one number, 12,50 or 1,250.00, that was written without quotes.
bool look_like_one_number(std::string_view left, std::string_view right) {
  const std::string_view group = right.substr(0, right.find('.'));
  if (left.starts_with('-')) left.remove_prefix(1);
  if (left.empty() || !is_digit(left.back()) || !all_digits(group)) return false;
  return right.size() <= 2 || (group.size() == 3 && left.size() <= 3);
}

}  // namespace

CsvReader::CsvReader(DecodedText text, std::vector<CsvColumn> columns)
    : text_(std::move(text)),
      columns_(std::move(columns)),
      scanner_(text_.utf8, ','),
      row_(columns_.size()) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    keys_.emplace_back(column_key(columns_[column].name), column);
    for (const std::string& alias : columns_[column].aliases) {
      keys_.emplace_back(column_key(alias), column);
    }
  }
}

Result<CsvReader, std::vector<CsvError>> CsvReader::open(std::string_view bytes,
                                                         std::vector<CsvColumn> columns) {
  auto text = decode_text(bytes);
  if (!text) return tl::unexpected(std::vector{text.error()});
  CsvReader reader(std::move(*text), std::move(columns));
  reader.find_header();
  if (auto errors = reader.check_header(); !errors.empty())
    return tl::unexpected(std::move(errors));
  reader.read_header();
  if (auto errors = reader.check_titles(); !errors.empty())
    return tl::unexpected(std::move(errors));
  reader.rewind();
  return reader;
}

std::size_t CsvReader::column_named(std::string_view cell) const {
  if (cell.empty()) return no_column;
  const std::string key = column_key(cell);
  for (const auto& [known, column] : keys_) {
    if (known == key) return column;
  }
  return no_column;
}

CsvReader::Layout CsvReader::layout_of(const CsvScanner& scanner) const {
  Layout layout;
  for (const std::string_view cell : scanner.cells().first(scanner.filled_width())) {
    layout.push_back(column_named(cell));
  }
  return layout;
}

bool CsvReader::is_complete(const Layout& layout) const {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (columns_[column].required && std::ranges::count(layout, column) == 0) return false;
  }
  return std::ranges::any_of(layout, [](std::size_t column) { return column != no_column; });
}

bool CsvReader::has_column(std::size_t column) const {
  return std::ranges::count(layout_, column) > 0;
}

std::string CsvReader::label(std::size_t cell) const {
  const bool known = cell < layout_.size() && layout_[cell] != no_column;
  return known ? columns_[layout_[cell]].name : std::to_string(cell + 1);
}

/// Keeps the first line that has every required name or, failing that, the one with most names.
/// Each line is tried afresh, so that a stray quote in a title hides nothing.
void CsvReader::find_header() {
  const std::string_view text = text_.utf8;
  std::array scanners{CsvScanner(text, ';'), CsvScanner(text, ','), CsvScanner(text, '\t'),
                      CsvScanner(text, '|')};
  CsvScanner lines(text, ',');
  std::tuple<bool, std::ptrdiff_t, std::size_t> best{};
  for (std::size_t titles = 0; titles <= max_csv_title_lines && !lines.at_end();
       lines.skip_line()) {
    const std::size_t first = text.find_first_not_of(";,\t| ", lines.position().offset);
    if (first == std::string_view::npos || text[first] == '\r' || text[first] == '\n') continue;
    ++titles;
    for (CsvScanner& scanner : scanners) {
      scanner.seek(lines.position());
      if (!scanner.scan()) continue;
      Layout layout = layout_of(scanner);
      const auto names = std::ssize(layout) - std::ranges::count(layout, no_column);
      const std::tuple score{is_complete(layout), names, scanner.cells().size()};
      if (names == 0 || score <= best) continue;
      best = score;
      layout_ = std::move(layout);
      header_ = lines.position();
      scanner_ = CsvScanner(text, scanner.separator());
    }
    if (is_complete(layout_)) return;
  }
}

std::vector<CsvError> CsvReader::check_header() const {
  if (trim_blanks(text_.utf8).empty()) return {{1, "", "the file is empty"}};
  if (layout_.empty()) {
    std::string names;
    for (const CsvColumn& column : columns_) {
      if (column.required) names += (names.empty() ? " " : ", ") + column.name;
    }
    return {{1, "",
             fmt::format("no header was found; one of the first {} lines must name the columns{}, "
                         "with commas, semicolons, tabs or bars between them",
                         max_csv_title_lines + 1, names)}};
  }
  std::vector<CsvError> errors;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const auto count = std::ranges::count(layout_, column);
    if (count > 1) {
      errors.push_back(
          {header_.line, columns_[column].name, "the header has this column more than once"});
    } else if (count == 0 && columns_[column].required) {
      errors.push_back({header_.line, columns_[column].name, "the header lacks this column"});
    }
  }
  return errors;
}

void CsvReader::read_header() {
  scanner_.seek(header_);
  invariant(scanner_.scan().has_value(), "a header that was read once can be read again");
  first_row_ = scanner_.position();
  header_cells_ = scanner_.cells().size();
  for (std::size_t cell = 0; cell < layout_.size(); ++cell) {
    const std::string_view name = scanner_.cells()[cell];
    if (layout_[cell] == no_column && !name.empty())
      unknown_.push_back({cell + 1, safe_name(name)});
  }
}

/// A character for each required column: 9 if its cell ends in a digit, - if it is empty, else a.
std::string CsvReader::shape_of_row() const {
  std::string shape;
  for (std::size_t cell = 0; cell < std::min(layout_.size(), scanner_.cells().size()); ++cell) {
    if (layout_[cell] == no_column || !columns_[layout_[cell]].required) continue;
    const std::string_view value = scanner_.cells()[cell];
    shape += value.empty() ? '-' : is_digit(value.back()) ? '9' : 'a';
  }
  return shape;
}

/// Sorting a sheet can move its header down. The rows above must not be dropped as titles.
std::vector<CsvError> CsvReader::check_titles() {
  const auto first = next();
  const std::string usual = first && *first ? shape_of_row() : "";
  std::vector<CsvError> errors;
  for (scanner_.seek({}); scanner_.position().offset < header_.offset;) {
    const std::size_t line = scanner_.position().line;
    if (!scanner_.scan() || scanner_.cells().size() < layout_.size()) continue;
    const std::string shape = shape_of_row();
    const auto filled = std::ssize(shape) - std::ranges::count(shape, '-');
    const bool alike = usual.empty() ? filled == std::ssize(shape) : shape == usual;
    if (alike && filled > 1 && shape.find('9') != std::string::npos) {
      errors.push_back({line, "", "this looks like a row of data, but it is above the header"});
    }
  }
  return errors;
}

bool CsvReader::is_header_again() const {
  // Nearly every row is ruled out by its first cell in a known column.
  const auto known =
      std::ranges::find_if(layout_, [](std::size_t column) { return column != no_column; });
  const auto cell = static_cast<std::size_t>(known - layout_.begin());
  if (cell >= scanner_.cells().size()) return false;
  const std::string_view value = scanner_.cells()[cell];
  if (value.empty() || is_digit(value.front()) || column_named(value) == no_column) return false;
  return is_complete(layout_of(scanner_));
}

std::optional<Result<CsvRow, CsvError>> CsvReader::next() {
  while (!scanner_.at_end()) {
    const std::size_t line = scanner_.position().line;
    if (const auto scanned = scanner_.scan(); !scanned) {
      const CsvScanner::Fault& fault = scanned.error();
      return tl::unexpected(CsvError{fault.line, label(fault.cell), fault.cause});
    }
    if (scanner_.filled_width() == 0) continue;
    if (!is_header_again()) return arrange_row(line);
    if (layout_of(scanner_) != layout_) {
      return tl::unexpected(CsvError{line, "", "this second header differs from the first"});
    }
  }
  return std::nullopt;
}

Result<CsvRow, CsvError> CsvReader::arrange_row(std::size_t line) {
  const auto cells = scanner_.cells();
  const auto misfit = [&](std::size_t cell, std::size_t count, std::string_view advice) {
    return tl::unexpected(CsvError{line, label(cell),
                                   fmt::format("the header has {} columns and this row has {}{}",
                                               layout_.size(), count, advice)});
  };
  constexpr std::string_view use_quotes = "; put quotes around a value that holds the separator";
  if (cells.size() < layout_.size()) return misfit(cells.size(), cells.size(), "");
  if (const std::size_t width = scanner_.filled_width(); width > layout_.size()) {
    return misfit(width - 1, width, use_quotes);
  }
  // A spare empty cell is harmless, unless a comma in a number pushed it there.
  if (cells.size() > header_cells_ && scanner_.separator() == ',') {
    const auto split = std::ranges::adjacent_find(cells, look_like_one_number);
    if (split != cells.end()) {
      return misfit(static_cast<std::size_t>(split - cells.begin()), cells.size(), use_quotes);
    }
  }
  for (std::size_t cell = 0; cell < layout_.size(); ++cell) {
    if (layout_[cell] != no_column) row_[layout_[cell]] = cells[cell];
  }
  return CsvRow{line, row_};
}

}  // namespace base
