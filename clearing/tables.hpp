#pragma once

#include "clearing/exceptions.hpp"
#include "clearing/ingest/tables.hpp"
#include "clearing/schema.hpp"
#include "clearing/settlement/tables.hpp"

namespace clearing {

namespace interchange {
struct Tables;
}
namespace disputes {
struct Tables;
}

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
  std::unique_ptr<interchange::Tables> interchange;
  std::unique_ptr<disputes::Tables> cases;
};

}  // namespace clearing
