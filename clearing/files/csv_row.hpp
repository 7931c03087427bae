#pragma once

#include "clearing/files/csv_mapping.hpp"
#include "clearing/files/values.hpp"
#include "treasury/statements/booking_days.hpp"

namespace clearing::files {

/// A row's meaning.
struct CsvLine {
  RowType type;
  FileRecord record;
  base::Money written;  ///< The amount column, with its sign.
  std::optional<std::uint64_t> count;
  /// Its id is as the row gives it, without the date.
  FileHeader file;
  std::vector<base::CsvError> warnings;
};

/// Gives rows their meaning.
class CsvInterpreter {
 public:
  explicit CsvInterpreter(CsvMapping from)
      : mapping(std::move(from)),
        amounts(mapping.decimal_mark),
        days(base::FileDateOrder(mapping.date_order, "set date_order in the mapping")) {}

  /// A first look at a row, for what the file shows of its decimal mark and its order of dates.
  void learn(const base::CsvRow& row);
  /// Fills all but the record's number. Its canonical bytes last until the next call.
  [[nodiscard]] base::Result<CsvLine, base::CsvError> read(const base::CsvRow& row);

  const CsvMapping mapping;
  base::AmountReader amounts;
  treasury::statements::DayReader days;
  MerchantNamer merchants;
  base::Currency last_currency{};  ///< For a row of totals that names none.

 private:
  std::string canonical_;
};

}  // namespace clearing::files
