#include "acquiring/invoice_csv.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/amount.hpp"
#include "base/csv.hpp"
#include "base/text.hpp"
#include "treasury/statements/booking_days.hpp"
#include "wallets/wallets.hpp"

namespace acquiring {
namespace {

using treasury::statements::DayReader;

constexpr std::size_t max_invoice_faults = 100;

enum InvoiceColumn : std::size_t {
  number_cell,
  amount_cell,
  due_cell,
  description_cell,
  partial_cell,
  late_cell,
  currency_cell
};

std::vector<base::CsvColumn> invoice_columns() {
  return {{"number", true, {"invoice", "numero", "número", "factura", "fatura"}},
          {"amount", true, {"valor", "montante"}},
          {"due_date", true, {"due", "vencimento"}},
          {"description", false, {"descricao", "descrição"}},
          {"allows_partial", false},
          {"allows_late", false},
          {"currency", false, {"moeda"}}};
}

tl::unexpected<base::Error> bad_cell(std::string column, std::string why) {
  return base::fail(base::ErrorCode::invalid_value, std::move(column), std::move(why));
}

base::Result<> read_yes_or_no(std::string_view cell, const char* column, bool& value) {
  const std::string word = base::to_lower(cell);
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) != 0;
  };
  if (word.empty()) return {};
  value = is_among({"yes", "y", "true", "1", "sim", "s", "verdadeiro"});
  if (value || is_among({"no", "n", "false", "0", "nao", "não", "nÃo", "falso"})) return {};
  return bad_cell(column, "must be yes or no");
}

/// A spreadsheet writes a long number as 1.23457E+11, and the rest of it is lost.
bool is_rounded_number(std::string_view text) {
  const std::size_t mark = text.find("E+");
  return mark != text.npos && mark > 0 && base::all_digits(text.substr(mark + 2)) &&
         text.find_first_not_of("0123456789.,") == mark;
}

base::Result<Bill> read_invoice(std::span<const std::string_view> cells,
                                const base::AmountReader& amounts, const DayReader& days,
                                base::Currency currency) {
  Bill bill{.number = std::string(cells[number_cell]),
            .description = std::string(cells[description_cell]),
            .allows_late = true};
  if (bill.number.empty()) return bad_cell("number", "is required");
  if (is_rounded_number(bill.number))
    return bad_cell("number", "a spreadsheet has rounded it; format the column as text");
  if (!cells[currency_cell].empty() && base::parse_currency(cells[currency_cell]) != currency) {
    return bad_cell("currency", "must be " + base::currency_code(currency));
  }
  const auto amount = amounts.read(cells[amount_cell], currency);
  if (!amount) return bad_cell("amount", amount.error().message);
  if (*amount <= 0 || *amount > max_bill_amount)
    return bad_cell("amount", "must be above zero, with at most 12 digits");
  const auto due = days.read(cells[due_cell]).and_then(as_due_date);
  if (!due) return bad_cell("due_date", due.error().message);
  bill.amount = {*amount, currency};
  bill.due = *due;
  return wallets::check_label("number", bill.number, max_bill_number_bytes)
      .and_then([&] {
        return wallets::check_label("description", bill.description,
                                    wallets::max_description_bytes);
      })
      .and_then([&] {
        return read_yes_or_no(cells[partial_cell], "allows_partial", bill.allows_partial);
      })
      .and_then([&] { return read_yes_or_no(cells[late_cell], "allows_late", bill.allows_late); })
      .map([&] { return bill; });
}

base::Error on_line(std::size_t line, std::string message) {
  return {base::ErrorCode::invalid_value, fmt::format("line {}", line), std::move(message)};
}

base::Error on_line(const base::CsvError& error) {
  return on_line(error.line, (error.column.empty() ? "" : error.column + ": ") + error.cause);
}

}  // namespace

base::Result<base::Date> as_due_date(base::Date date) {
  const std::chrono::year year = std::chrono::year_month_day(date).year();
  if (year >= std::chrono::year(2000) && year < std::chrono::year(2100)) return date;
  return base::fail(base::ErrorCode::invalid_value, "", "must be in a year from 2000 to 2099");
}

base::Result<std::vector<InvoiceRow>, std::vector<base::Error>> read_invoices(
    std::string_view csv, base::Currency currency) {
  std::vector<base::Error> faults;
  auto reader = base::CsvReader::open(csv, invoice_columns());
  if (!reader) {
    for (const base::CsvError& error : reader.error()) faults.push_back(on_line(error));
    return tl::unexpected(faults);
  }
  base::AmountReader amounts;
  DayReader days(base::FileDateOrder(base::DateOrder::unknown, ""));
  while (const auto row = reader->next()) {
    if (!*row) continue;
    amounts.learn((*row)->cells[amount_cell]);
    days.learn((*row)->cells[due_cell]);
  }
  reader->rewind();

  std::vector<InvoiceRow> rows;
  std::unordered_map<std::string, std::size_t> lines;
  for (auto row = reader->next(); row && faults.size() < max_invoice_faults; row = reader->next()) {
    if (!*row) {
      faults.push_back(on_line(row->error()));
      continue;
    }
    const auto& [line, cells] = **row;
    if (rows.size() == max_invoice_rows) {
      return tl::unexpected(std::vector{
          on_line(line, fmt::format("a file has at most {} invoices", max_invoice_rows))});
    }
    const auto bill = read_invoice(cells, amounts, days, currency);
    if (!bill) {
      faults.push_back(on_line(line, bill.error().text()));
    } else if (const auto [first, is_new] = lines.emplace(bill->number, line); !is_new) {
      faults.push_back(on_line(line, fmt::format("number: line {} has it too", first->second)));
    } else {
      rows.push_back({line, *bill});
    }
  }
  if (faults.empty() && rows.empty())
    faults.push_back(on_line(reader->header_line(), "no invoice follows the header"));
  if (!faults.empty()) return tl::unexpected(faults);
  return rows;
}

}  // namespace acquiring
