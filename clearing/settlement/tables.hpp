#pragma once

#include <memory>

#include "clearing/settlement/day_rows.hpp"
#include "clearing/settlement/rows.hpp"
#include "treasury/payments/payments.hpp"

namespace clearing::settlement {

struct Tables {
  /// From now on the bank's statements can pay these settlements.
  Tables(tables::Catalog& catalog, treasury::PaymentTables& pools);
  ~Tables();

  ledger::Tables& ledger;
  tables::Table<Settlement> settlements;
  tables::Table<SettlementsOfDay> days;
  tables::Table<Share> shares;
  tables::Table<ClosedDay> closed_days;
  tables::Table<LedgerCodes> ledger_codes;

 private:
  std::shared_ptr<treasury::Nets> nets_;
};

/// Holds the sums against the records and the postings, and each closed day against the postings.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing::settlement
