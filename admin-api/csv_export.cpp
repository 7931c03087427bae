#include "admin-api/csv_export.hpp"

#include <ranges>

namespace admin_api {
namespace {

using base::CsvWriter;

enum class ExportSeparator : std::uint8_t { comma, semicolon };
std::string_view name_of(ExportSeparator separator) {
  return separator == ExportSeparator::comma ? "comma" : "semicolon";
}

}  // namespace

CsvWriter::Style read_csv_style(const Field& query) {
  using enum ExportSeparator;
  return query.optional("separator").one_of({comma, semicolon}) == semicolon
             ? CsvWriter::Style::semicolon
             : CsvWriter::Style::comma;
}

base::Result<void, Refusal> send_export(Lines& lines, std::string_view name,
                                        std::string_view headings, CsvWriter::Style style,
                                        const ExportSlice& slice) {
  CsvWriter csv(style);
  for (const auto heading : std::views::split(headings, ' ')) {
    csv.text(std::string_view(heading.begin(), heading.end()));
  }
  csv.end_row();
  for (bool is_first = true;; is_first = false) {
    base::Result<bool, Refusal> more;
    const auto read = lines.with_view([&](const View& view) { more = slice(view, csv); });
    if (!read) return base::fail(read);
    if (!more) return tl::unexpected(more.error());
    if (is_first) lines.begin_file("text/csv; charset=utf-8", name);
    const std::string rows = csv.take();
    if (!lines.is_open() || (!rows.empty() && !lines.send_text(rows))) {
      return refuse(503, "UNAVAILABLE", "", "the export was cut short");
    }
    if (!*more) return {};
  }
}

}  // namespace admin_api
