#include "wallets/tables.hpp"

namespace wallets {

Tables::Tables(tables::Catalog& catalog, ledger::Tables& books)
    : ledger(books),
      tenants(catalog),
      tenants_by_slug(catalog),
      customers(catalog),
      wallets(catalog),
      customers_by_reference(catalog),
      wallets_by_reference(catalog),
      customer_wallets(catalog),
      blocked_customers(catalog),
      system_wallets(catalog),
      wallet_types(catalog),
      channels(catalog),
      tenant_channels(catalog),
      tariffs(catalog),
      tariff_schedules(catalog),
      usage(catalog),
      transfers(catalog),
      transfer_events(catalog),
      stirred_mirrors(catalog),
      near_limits(catalog),
      merchant_events(catalog) {}

Tables::~Tables() = default;

}  // namespace wallets
