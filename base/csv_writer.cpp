#include "base/csv_writer.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace base {
namespace {

/// Spreadsheets for East Asia also take the full-width signs.
bool starts_a_formula(std::string_view text) {
  constexpr std::string_view signs[] = {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  text.remove_prefix(std::min(text.find_first_not_of(" \""), text.size()));
  return std::ranges::any_of(signs, [&](std::string_view sign) { return text.starts_with(sign); });
}

/// A spreadsheet drops leading zeros, and shows twelve digits or more with an exponent.
bool would_lose_digits(std::string_view text) {
  return all_digits(text) && text.size() > 1 && (text.front() == '0' || text.size() >= 12);
}

}  // namespace

CsvWriter& CsvWriter::text(std::string_view bytes) {
  const std::string clean = printable(bytes);
  std::string safe = starts_a_formula(clean) || would_lose_digits(clean) ? "'" : "";
  for (std::size_t i = 0; i < clean.size(); ++i) {
    safe.append(clean[i] == '"' ? 2 : 1, clean[i]);
    // A spreadsheet that expects the other separator starts a cell here, quotes or not.
    const bool parts_cells = clean[i] == ',' || clean[i] == ';';
    if (parts_cells && starts_a_formula(std::string_view(clean).substr(i + 1))) safe += '\'';
  }
  return cell(safe.find_first_of(",;\"") == std::string::npos ? safe : '"' + safe + '"');
}

CsvWriter& CsvWriter::amount(Money money) {
  if (money.currency == Currency::none) return cell("");
  std::string digits = format_major_units(money);
  if (style_ == Style::semicolon) std::ranges::replace(digits, '.', ',');
  return cell(digits);
}

CsvWriter& CsvWriter::time(Instant instant) {
  if (instant == Instant{}) return cell("");
  std::string written = format_instant(instant);
  written.erase(written.find('.'));
  std::ranges::replace(written, 'T', ' ');
  return cell(written);
}

void CsvWriter::end_row() {
  out_ += "\r\n";
  row_is_begun_ = false;
}

CsvWriter& CsvWriter::cell(std::string_view written) {
  if (std::exchange(row_is_begun_, true)) out_ += style_ == Style::comma ? ',' : ';';
  out_ += written;
  return *this;
}

}  // namespace base
