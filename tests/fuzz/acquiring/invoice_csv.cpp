#include "acquiring/invoice_csv.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto rows =
      acquiring::read_invoices({reinterpret_cast<const char*>(data), size}, base::Currency::mzn);
  base::invariant(rows ? !rows->empty() : !rows.error().empty(), "a file has invoices or a fault");
  if (!rows) return 0;
  for (const auto& [line, bill] : *rows) {
    base::invariant(!bill.number.empty() && bill.amount.minor_units > 0 &&
                        bill.amount.minor_units <= acquiring::max_bill_amount,
                    "an invoice has a number and an amount");
  }
  return 0;
}
