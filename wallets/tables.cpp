#include "wallets/rows.hpp"

namespace wallets {

Tables::Tables(tables::Catalog& catalog, ledger::Tables& books)
    : ledger(books),
      tenants(catalog),
      tenants_by_slug(catalog),
      customers(catalog),
      wallets(catalog),
      customers_by_reference(catalog),
      wallets_by_reference(catalog),
      customer_wallets(catalog) {}

Tables::~Tables() = default;

}  // namespace wallets
