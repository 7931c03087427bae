#pragma once

#include "base/result.hpp"
#include "hsm/person_keys.hpp"
#include "tables/findings.hpp"
#include "tables/step.hpp"
#include "wallets/tables.hpp"

// A call that fails has changed nothing, and its error names the field as the API does.
namespace wallets {

inline constexpr std::string_view default_slug = "default";
inline constexpr std::size_t max_name_bytes = 200;

/// Text that a user gave as a name or a reference: UTF-8 with no control character and nothing
/// that looks like a card number, within `max_bytes`.
[[nodiscard]] base::Result<> check_label(std::string_view field, std::string_view text,
                                         std::size_t max_bytes);

/// For the field `id` of a row that users name themselves.
[[nodiscard]] base::Result<> check_slug(std::string_view slug);

[[nodiscard]] base::Result<base::TenantId> create_tenant(Tables& tables, std::string_view slug,
                                                         std::string_view name, tables::Step& step);
[[nodiscard]] const Tenant* find_tenant(const Tables& tables, std::string_view slug);

/// For a customer with no key of its own.
[[nodiscard]] hsm::Sealed seal(const hsm::Keyring& keys, const PersonalDetails& details);
[[nodiscard]] hsm::Sealed seal(const hsm::PersonKeys& persons, hsm::PersonKey person,
                               const PersonalDetails& details);
/// Empty once erased. It throws as PersonKeys does.
[[nodiscard]] PersonalDetails details_of(const hsm::PersonKeys& persons, const Customer& customer);

struct NewCustomer {
  base::TenantId tenant;
  std::string reference;  ///< Optional, and unique within the tenant.
  hsm::Sealed details;
  VerificationLevel level = 0;
  hsm::PersonKey person;
};
[[nodiscard]] base::Result<CustomerId> create_customer(Tables& tables, const NewCustomer& customer,
                                                       tables::Step& step);

struct NewWallet {
  base::TenantId tenant;
  base::Currency currency{};
  CustomerId customer;    ///< Optional.
  std::string reference;  ///< Optional, and unique within the tenant.
  /// Brought over from another system, and posted against the migration account. May be negative.
  std::int64_t opening_balance = 0;
  WalletTypeId type;  ///< Optional.
  /// For a system wallet: `source`, `destination` or `receivable`, with its name and cap.
  ledger::Role role = ledger::Role::wallet;
  std::string name;
  std::int64_t cap = 0;
  bool is_merchants = false;
};
/// If the type or the opening balance is refused, the caller must undo the step.
[[nodiscard]] base::Result<WalletId> open_wallet(Tables& tables, const NewWallet& wallet,
                                                 tables::Step& step);

inline constexpr std::size_t max_typed_wallets = 50;  ///< For each customer.

/// Gives a customer's wallet a type, or another. It fails for another tenant's, kind or currency.
[[nodiscard]] base::Result<> set_wallet_type(Tables& tables, WalletId id, WalletTypeId type,
                                             tables::Step& step);

/// A `conflict` at `field` if the wallet is blocked or closed, or its customer is stopped.
[[nodiscard]] base::Result<> check_open(const Tables& tables, const Wallet& wallet,
                                        std::string_view field);

/// Two things stop a customer, and neither lifts the other. An empty `reason` lifts a block.
void block_customer(Tables& tables, CustomerId id, std::string_view reason, tables::Step& step);
void set_customer_active(Tables& tables, CustomerId id, bool is_active, tables::Step& step);

/// Closing needs a balance of zero and no hold, and is final.
[[nodiscard]] base::Result<> set_wallet_state(Tables& tables, WalletId id,
                                              ledger::AccountState state, std::string_view reason,
                                              tables::Step& step);

/// Checks that wallets, their accounts, their customers and the indexes agree.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace wallets
