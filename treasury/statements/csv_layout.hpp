#pragma once

#include <map>

#include "base/csv.hpp"

// Where a statement's parts are in a spreadsheet, whose layout each bank makes up.
namespace treasury::statements::sheet {

enum Column : std::uint8_t {
  date,
  value_date,
  amount,
  debit,
  credit,
  direction,
  balance,
  currency,
  account,
  description,
  reference,
  party,
  party_account,
  bank_reference,
  code,
};
[[nodiscard]] std::string_view column_name(Column column);

/// Finds a header with a date, and with an amount or both a debit and a credit.
[[nodiscard]] base::Result<base::CsvReader> open(std::string_view text);

enum class Label { opening, closing, account, currency, total };

/// A row such as "Saldo inicial;1.000,00", above, in or below the table.
struct Note {
  Label label{};
  std::string value;
};
/// By line.
[[nodiscard]] std::map<std::size_t, Note> find_notes(std::string_view text,
                                                     std::size_t header_line);

}  // namespace treasury::statements::sheet
