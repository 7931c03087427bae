#pragma once

#include <map>

#include "base/zone.hpp"
#include "wallets/limits.hpp"
#include "wallets/transfer.hpp"
#include "wallets/wallet_type.hpp"

namespace wallets {

struct Tables {
  Tables(tables::Catalog& catalog, ledger::Tables& books);
  ~Tables();

  ledger::Tables& ledger;
  tables::Table<Tenant> tenants;
  tables::Table<TenantBySlug> tenants_by_slug;
  tables::Table<Customer> customers;
  tables::Table<Wallet> wallets;
  tables::Table<CustomerByReference> customers_by_reference;
  tables::Table<WalletByReference> wallets_by_reference;
  tables::Table<CustomerWallet> customer_wallets;
  tables::Table<BlockedCustomer> blocked_customers;
  tables::Table<SystemWallet> system_wallets;
  tables::Table<WalletType> wallet_types;
  tables::Table<Channel> channels;
  tables::Table<TenantChannels> tenant_channels;
  tables::Table<Tariff> tariffs;
  tables::Table<TariffSchedule> tariff_schedules;
  tables::Table<Usage> usage;
  tables::Table<Transfer> transfers;
  tables::Table<TransferEvent> transfer_events;
  tables::Table<StirredMirror> stirred_mirrors;
  tables::Table<NearLimit> near_limits;
  tables::Table<MerchantTransferEvent> merchant_events;

  std::map<std::string, base::Zone> zones{{"UTC", {}}};  ///< Only a cache; see `tenant_date`.
};

}  // namespace wallets
