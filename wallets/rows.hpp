#pragma once

#include "hsm/keyring.hpp"
#include "ledger/rows.hpp"
#include "tables/membership.hpp"

namespace wallets {

/// An id that a user chose, such as `default`; see base::is_slug.
using Slug = base::InlineString<40>;
/// A tenant's own id for a customer or a wallet.
using Reference = base::InlineString<64>;

struct CustomerTag {
  static constexpr std::string_view prefix = "cus";
};
using CustomerId = base::Id<CustomerTag>;

struct WalletTag {
  static constexpr std::string_view prefix = "wal";
};
/// A wallet has the number of its ledger account, so an authorization needs no wallet row.
using WalletId = base::Id<WalletTag>;
[[nodiscard]] constexpr ledger::AccountId account_of(WalletId wallet) { return {wallet.number}; }

struct Tenant {
  static constexpr tables::Spec spec{50, "tenants"};
  base::TenantId id;
  Slug slug;
  std::string name;
  base::Instant created;

  static auto fields(auto& self) { return std::tie(self.slug, self.name, self.created); }
};

struct TenantBySlug {
  static constexpr tables::Spec spec{51, "tenants_by_slug"};
  Slug id;
  base::TenantId tenant;

  static auto fields(auto& self) { return std::tie(self.tenant); }
};

/// Stored only sealed.
struct PersonalDetails {
  std::string name;
  std::string phone;
  std::string email;

  static auto fields(auto& self) { return std::tie(self.name, self.phone, self.email); }
};

struct Customer {
  static constexpr tables::Spec spec{52, "customers", tables::Residency::cached};
  CustomerId id;
  base::TenantId tenant;
  std::string reference;
  hsm::Sealed details;
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.reference, self.details, self.created);
  }
};

struct Wallet {
  static constexpr tables::Spec spec{53, "wallets", tables::Residency::cached};
  WalletId id;
  base::TenantId tenant;
  CustomerId customer;  ///< May be none.
  std::string reference;
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.reference, self.created);
  }
};

struct ReferenceKey {
  base::TenantId tenant;
  Reference reference;

  static auto fields(auto& self) { return std::tie(self.tenant, self.reference); }
  friend bool operator==(const ReferenceKey&, const ReferenceKey&) = default;
};

struct CustomerByReference {
  static constexpr tables::Spec spec{54, "customers_by_reference", tables::Residency::cached};
  ReferenceKey id;
  CustomerId customer;

  static auto fields(auto& self) { return std::tie(self.customer); }
};

struct WalletByReference {
  static constexpr tables::Spec spec{55, "wallets_by_reference", tables::Residency::cached};
  ReferenceKey id;
  WalletId wallet;

  static auto fields(auto& self) { return std::tie(self.wallet); }
};

struct CustomerWallet : tables::Membership<CustomerId, WalletId> {
  static constexpr tables::Spec spec{56, "customer_wallets", tables::Residency::cached};
};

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
};

}  // namespace wallets
