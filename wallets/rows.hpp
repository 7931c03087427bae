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

struct WalletTypeTag {
  static constexpr std::string_view prefix = "wty";
};
using WalletTypeId = base::Id<WalletTypeTag>;

/// How well a customer is known, from 0 to 9.
using VerificationLevel = std::uint8_t;
inline constexpr VerificationLevel max_verification_level = 9;

/// An organization's. A person's is sealed instead.
struct BankAccount {
  std::string holder;
  std::string iban;  ///< In upper case, with no spaces.
  std::string bic;   ///< May be empty.

  static auto fields(auto& self) { return std::tie(self.holder, self.iban, self.bic); }
};

struct Tenant {
  static constexpr tables::Spec spec{50, "tenants"};
  base::TenantId id;
  Slug slug;
  std::string name;
  base::Instant created;
  std::string time_zone = "UTC";  ///< Of its days and months.

  static auto fields(auto& self) {
    return std::tie(self.slug, self.name, self.created, self.time_zone);
  }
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
  VerificationLevel level = 0;
  std::vector<WalletId> typed_wallets;  ///< Those that its limits cover.
  hsm::PersonKey person;                ///< Of its details. None for one from a card import.
  base::Instant erased;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.reference, self.details, self.created, self.level,
                    self.typed_wallets, self.person, self.erased);
  }
};

struct Wallet {
  static constexpr tables::Spec spec{53, "wallets", tables::Residency::cached};
  WalletId id;
  base::TenantId tenant;
  CustomerId customer;  ///< May be none.
  std::string reference;
  base::Instant created;
  WalletTypeId type;     ///< None for a wallet with no limits.
  std::string name;      ///< Of a system wallet.
  std::int64_t cap = 0;  ///< The most that a receivable may be owed.
  std::string block_reason;
  /// Its transfers are indexed for its customer, and its limits watched.
  bool is_merchants = false;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.reference, self.created, self.type, self.name,
                    self.cap, self.block_reason, self.is_merchants);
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

/// Resident, so that a card's payment need not read the customer.
struct BlockedCustomer {
  static constexpr tables::Spec spec{57, "blocked_customers"};

  struct Key {
    CustomerId customer;

    static auto fields(auto& self) { return std::tie(self.customer); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::string reason;        ///< An operator's. Empty if none has blocked it.
  bool is_inactive = false;  ///< It is not approved, or is suspended or erased.

  static auto fields(auto& self) { return std::tie(self.reason, self.is_inactive); }
};

/// A merchant that has come close to a limit, until onboarding has taken note.
struct NearLimit {
  static constexpr tables::Spec spec{68, "near_limits"};
  tables::About<CustomerId> id;

  static auto fields(auto& /*self*/) { return std::tie(); }
};

/// A mirror that a transfer has posted to, until whoever funds it has taken note.
struct StirredMirror {
  static constexpr tables::Spec spec{67, "stirred_mirrors"};
  tables::About<ledger::AccountId> id;

  static auto fields(auto& /*self*/) { return std::tie(); }
};

/// A tenant's sources, destinations and receivables, which are few among its customers' wallets.
struct SystemWallet : tables::Membership<base::TenantId, WalletId> {
  static constexpr tables::Spec spec{66, "system_wallets", tables::Residency::cached};
};

}  // namespace wallets
