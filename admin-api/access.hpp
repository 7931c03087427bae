#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "onboarding/ids.hpp"
#include "wallets/rows.hpp"

// Who may do what. Pure.
namespace admin_api {

/// The numbers are stored.
enum class Role : std::uint8_t {
  none = 0,  ///< The caller gave no token.
  owner = 1,
  admin = 2,
  finance = 3,
  support = 4,
  viewer = 5,
  metrics = 6,
  cardholder_app = 7,  ///< The server behind the app that holders use.
  partner = 8,         ///< An ATM network, a retailer, an acquirer or a provider.
  reviewer = 9,
  agent = 10,  ///< Has a biometric reader.
  // Each of these acts for one account.
  business = 11,
  vendor = 12,
  customer = 13,
  merchant_key = 14,
};
/// A bit for each role.
using Roles = std::uint32_t;
[[nodiscard]] constexpr Roles bit_of(Role role) { return 1U << static_cast<unsigned>(role); }
[[nodiscard]] std::string_view name_of(Role role);

/// Each has a row in the table in access.cpp, which gives its roles.
enum class Permission : std::uint8_t {
  anyone,  ///< Needs no token.
  any_token,
  read,
  read_books,
  read_audit,
  read_metrics,
  read_links,
  watch_links,
  manage_customers,
  block_cards,
  register_cards,
  import_data,
  manage_programs,
  manage_tenants,
  manage_tokens,
  operate,
  manage_keys,
  manage_pins,
  reveal_cards,
  manage_devices,
  manage_rules,
  move_money,
  manage_products,
  manage_fees,
  manage_funds,
  block_wallets,
  manage_webhooks,
  act_as_partner,
  read_customer,
  read_events,
  pay,
  manage_methods,
  upload_files,
  read_documents,
  review,
  erase_people,
  act_as_agent,
  use_account,
  apply,
  apply_as_business,
  use_phone,
  manage_api_keys,
  collect,
  manage_terminals,
  block_terminals,
};
/// Whether an account has it only while it is active.
[[nodiscard]] bool needs_active_account(Permission permission);
[[nodiscard]] std::string_view name_of(Permission permission);

struct TokenTag {
  static constexpr std::string_view prefix = "tok";
};
using TokenId = base::Id<TokenTag>;

struct Caller {
  TokenId token;
  Role role{};
  base::TenantId tenant;  ///< None for the platform's staff, who see every tenant.
  Roles more_roles = 0;   ///< OpenID Connect may give several.
  /// These three are for someone who acts for an account, and sees only its customer's rows.
  onboarding::AccountId account;
  wallets::CustomerId customer;
  std::uint32_t sessions = 0;  ///< The account's count, when a phone signed in.

  [[nodiscard]] bool may(Permission permission) const;
  [[nodiscard]] std::vector<Permission> permissions() const;
  /// Whether a row of this tenant, or of none, exists as far as the caller can tell.
  [[nodiscard]] bool sees(base::TenantId owner) const { return !tenant || tenant == owner; }
  /// Whom an Idempotency-Key belongs to.
  [[nodiscard]] std::string name() const;
};

}  // namespace admin_api
