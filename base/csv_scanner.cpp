#include "base/csv_scanner.hpp"

#include <fmt/core.h>

#include "base/csv_text.hpp"
#include "base/text.hpp"

namespace base {
namespace {

constexpr const char* unclosed_quote = "a quote is opened and never closed";

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

/// ="0123" and '0123 keep a spreadsheet from reading text as a number or a formula.
std::string_view without_text_mark(std::string_view cell) {
  if (cell.size() < 2) return cell;
  if (cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1) {
    return trim_blanks(cell.substr(2, cell.size() - 3));
  }
  // A name may begin with an apostrophe too.
  if (cell[0] == '\'' &&
      (is_digit(cell[1]) || std::string_view("+-=@").find(cell[1]) != std::string_view::npos)) {
    return cell.substr(1);
  }
  return cell;
}

}  // namespace

Result<void, CsvScanner::Fault> CsvScanner::scan() {
  cells_.clear();
  unescaped_.clear();
  for (;; ++at_.offset) {
    const Position start = at_;
    const auto fault = [&](std::string cause) {
      at_ = start;
      skip_line();
      return tl::unexpected(Fault{start.line, cells_.size(), std::move(cause)});
    };
    const auto cell = scan_cell();
    if (!cell) return fault(cell.error());
    if (cell->size() > max_csv_cell_bytes) {
      return fault(
          fmt::format("the cell is longer than the limit of {} bytes", max_csv_cell_bytes));
    }
    if (cells_.size() < max_csv_columns) {
      cells_.push_back(without_text_mark(*cell));
    } else if (!cell->empty()) {
      return fault(fmt::format("the row is wider than the limit of {} columns", max_csv_columns));
    }
    if (at_end() || text_[at_.offset] != separator_) break;
  }
  skip_line();
  return {};
}

void CsvScanner::skip_line() {
  while (!at_end() && !is_line_break(text_[at_.offset])) ++at_.offset;
  if (at_end()) return;
  at_.offset += text_.substr(at_.offset).starts_with("\r\n") ? 2U : 1U;
  ++at_.line;
}

std::size_t CsvScanner::filled_width() const {
  std::size_t width = cells_.size();
  while (width > 0 && cells_[width - 1].empty()) --width;
  return width;
}

Result<std::string_view, std::string> CsvScanner::scan_cell() {
  const std::string_view plain = scan_plain();
  if (!plain.starts_with('"')) return plain;
  at_.offset = static_cast<std::size_t>(plain.data() - text_.data()) + 1;
  return scan_quoted();
}

std::string_view CsvScanner::scan_plain() {
  const std::size_t start = at_.offset;
  std::size_t end = start;
  while (end < text_.size() && text_[end] != separator_ && !is_line_break(text_[end])) ++end;
  at_.offset = end;
  return trim_blanks(text_.substr(start, end - start));
}

Result<std::string_view, std::string> CsvScanner::scan_quoted() {
  const std::size_t start = at_.offset;
  const std::size_t first_line = at_.line;
  bool escaped = false;
  for (;; ++at_.offset) {
    if (at_end()) return tl::unexpected<std::string>(unclosed_quote);
    const char c = text_[at_.offset];
    if (c == '\r' || (c == '\n' && text_[at_.offset - 1] != '\r')) ++at_.line;
    if (c != '"') continue;
    if (!text_.substr(at_.offset + 1).starts_with('"')) break;
    escaped = true;
    ++at_.offset;
  }
  const std::string_view quoted = text_.substr(start, at_.offset++ - start);
  if (!scan_plain().empty()) {
    return tl::unexpected<std::string>(
        at_.line == first_line ? "text follows the closing quote; write a quote inside a cell twice"
                               : unclosed_quote);
  }
  return trim_blanks(escaped ? unescape(quoted) : quoted);
}

std::string_view CsvScanner::unescape(std::string_view quoted) {
  std::string& cell = unescaped_.emplace_back();
  for (std::size_t at = 0; at < quoted.size(); at += quoted[at] == '"' ? 2U : 1U)
    cell += quoted[at];
  return cell;
}

}  // namespace base
