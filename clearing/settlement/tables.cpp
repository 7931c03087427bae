#include "clearing/settlement/tables.hpp"

#include "clearing/settlement/payment.hpp"

namespace clearing::settlement {

Tables::Tables(tables::Catalog& catalog, treasury::PaymentTables& pools)
    : ledger(pools.wallets.ledger),
      settlements(catalog),
      days(catalog),
      shares(catalog),
      closed_days(catalog),
      ledger_codes(catalog),
      nets_(open_nets(*this)) {
  pools.nets = nets_.get();
}

Tables::~Tables() = default;

}  // namespace clearing::settlement
