#pragma once

#include "acquiring/bills.hpp"

// Invoices as a merchant's spreadsheet has them. Pure.
namespace acquiring {

inline constexpr std::size_t max_invoice_rows = 100'000;

struct InvoiceRow {
  std::size_t line = 0;
  Bill bill;
};

/// Every row, or the first hundred faults. Each names its line and its column.
[[nodiscard]] base::Result<std::vector<InvoiceRow>, std::vector<base::Error>> read_invoices(
    std::string_view csv, base::Currency currency);

/// Outside these years it is a slip of the pen.
[[nodiscard]] constexpr bool can_be_due(base::Date date) {
  const std::chrono::year year = std::chrono::year_month_day(date).year();
  return year >= std::chrono::year(2000) && year < std::chrono::year(2100);
}

}  // namespace acquiring
