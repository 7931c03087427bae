#include "admin-api/clearing/reports.hpp"

#include <ranges>

#include "wallets/rows.hpp"

namespace admin_api::reports {

base::CsvWriter::Style read_style(const Call& call) {
  const Field field = call.query.optional("separator");
  const std::string name = field.text(16);
  if (name == "semicolon") return base::CsvWriter::Style::semicolon;
  if (field && name != "comma") field.refuse("must be one of: comma, semicolon");
  return base::CsvWriter::Style::comma;
}

base::Result<void, Refusal> send_csv(
    Lines& lines, std::string_view name, std::string_view headings, base::CsvWriter::Style style,
    base::FunctionRef<base::Result<>(const View&, base::CsvWriter&)> write) {
  base::CsvWriter csv(style);
  for (const auto heading : std::views::split(headings, ' ')) {
    csv.text(std::string_view(heading.begin(), heading.end()));
  }
  csv.end_row();
  base::Result<> written;
  const auto read = lines.with_view([&](const View& view) { written = write(view, csv); });
  if (!read || !written) return base::fail(read ? written : read);
  lines.begin_file("text/csv; charset=utf-8", name);
  constexpr std::size_t piece = std::size_t{64} << 10U;
  const std::string file = csv.take();
  for (std::size_t sent = 0; sent < file.size(); sent += piece) {
    if (!lines.send_text(std::string_view(file).substr(sent, piece))) {
      return refuse(503, "UNAVAILABLE", "", "the export was cut short");
    }
  }
  return {};
}

std::string slug_of(const View& view, base::TenantId tenant) {
  return tenant ? std::string(view.stored.at<wallets::Tenant>(tenant).slug.view()) : "";
}

}  // namespace admin_api::reports
