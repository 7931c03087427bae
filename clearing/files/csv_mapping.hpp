#pragma once

#include <map>

#include "base/amount.hpp"
#include "base/csv.hpp"
#include "clearing/item.hpp"
#include "treasury/statements/reading.hpp"

namespace clearing::files {

/// In the order of `CsvMapping::columns`.
enum class Column : std::uint8_t {
  type = 0,
  pan,
  processor_id,
  amount,
  currency,
  settlement_amount,
  settlement_currency,
  merchant_amount,
  merchant_currency,
  interchange,
  cashback,
  reversal,
  part,
  date,
  settlement_date,
  trace_id,
  link_id,
  arn,
  approval_code,
  reference,
  terminal,
  merchant_id,
  merchant_name,
  merchant_city,
  merchant_country,
  mcc,
  entry_mode,
  designator,
  product,
  reason_code,
  chargeback_reference,
  file_id,
  file_date,
  sequence,
  test,
  count,
};

/// As a mapping's key, which is also its name in a file that needs no mapping.
[[nodiscard]] std::string_view key_of(Column column);

/// What a word in the type column means.
struct RowType {
  std::string_view name;
  Kind kind{};  ///< None for the row of control totals.
  issuing::Operation operation{};
  bool is_reversal = false;
};

/// How a processor writes its file.
struct CsvMapping {
  enum class Signs : std::uint8_t { by_type = 0, debits_positive = 1, debits_negative = 2 };

  Network network = Network::processor;
  base::Currency currency{};  ///< For a file with no such column.
  base::DecimalMark decimal_mark{};
  base::DateOrder date_order{};
  Signs signs{};
  bool has_minor_units = false;
  std::optional<bool> requires_total;  ///< By default, if the file has a `count` column.
  std::vector<base::CsvColumn> columns;
  /// Both by `base::column_key`.
  std::map<std::string, RowType> types;
  std::map<std::string, issuing::Part> parts;
};

/// Empty text gives the default mapping. An error's place is `file_name` and a line.
[[nodiscard]] base::Result<CsvMapping> parse_mapping(std::string_view toml,
                                                     const std::string& file_name);

}  // namespace clearing::files
