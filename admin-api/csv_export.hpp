#pragma once

#include "admin-api/router.hpp"
#include "base/csv_writer.hpp"

namespace admin_api {

inline constexpr std::size_t export_slice_rows = 1'000;

/// From the parameter `separator`.
[[nodiscard]] base::CsvWriter::Style read_csv_style(const Field& query);

/// Writes some rows, and returns whether more are left.
using ExportSlice = std::function<base::Result<bool, Refusal>(const View&, base::CsvWriter&)>;

/// Each slice has a snapshot of its own, which has ended before the client is waited for.
/// `headings` have spaces between them.
[[nodiscard]] base::Result<void, Refusal> send_export(Lines& lines, std::string_view name,
                                                      std::string_view headings,
                                                      base::CsvWriter::Style style,
                                                      const ExportSlice& slice);

}  // namespace admin_api
