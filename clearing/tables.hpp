#pragma once

#include "clearing/record.hpp"
#include "treasury/payments/payments.hpp"

namespace clearing {

struct Tables {
  Tables(tables::Catalog& catalog, issuing::Tables& cards, treasury::PaymentTables& pools);
  ~Tables();

  issuing::Tables& issuing;
  treasury::PaymentTables& payments;
  wallets::Tables& wallets;
  ledger::Tables& ledger;
  tables::Table<Record> records;
};

/// Checks every part's rows against each other and against the books.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing
