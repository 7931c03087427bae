#pragma once

#include "admin-api/router.hpp"
#include "base/csv_writer.hpp"

// What the reports of settlements and of closed days share.
namespace admin_api::reports {

/// From the parameter `separator`.
[[nodiscard]] base::CsvWriter::Style read_style(const Call& call);

/// Sends a CSV file that `write` makes from one snapshot. Spaces part the headings.
[[nodiscard]] base::Result<void, Refusal> send_csv(
    Lines& lines, std::string_view name, std::string_view headings, base::CsvWriter::Style style,
    base::FunctionRef<base::Result<>(const View&, base::CsvWriter&)> write);

/// Empty for the platform.
[[nodiscard]] std::string slug_of(const View& view, base::TenantId tenant);

}  // namespace admin_api::reports
