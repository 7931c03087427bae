#pragma once

#include "clearing/exceptions.hpp"
#include "clearing/ingest/tables.hpp"
#include "clearing/schema.hpp"
#include "clearing/settlement/tables.hpp"

namespace clearing {

struct Tables {
  Tables(tables::Catalog& catalog, issuing::Tables& cards, treasury::PaymentTables& pools);
  ~Tables();

  issuing::Tables& issuing;
  treasury::PaymentTables& payments;
  wallets::Tables& wallets;
  ledger::Tables& ledger;
  settlement::Tables settlement;
  tables::Table<Record> records;
  tables::Table<OpenException> open_exceptions;
  tables::Table<ClosedException> closed_exceptions;
  ingest::Tables ingest;
};

}  // namespace clearing
