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

/// Refuses a year that must be a slip of the pen. The error has no field.
[[nodiscard]] base::Result<base::Date> as_due_date(base::Date date);

}  // namespace acquiring
