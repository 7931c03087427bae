#pragma once

#include "admin-api/access.hpp"
#include "admin-api/approvals/rows.hpp"
#include "admin-api/idempotency.hpp"
#include "admin-api/webhooks/endpoint.hpp"
#include "wallets/channel.hpp"

namespace admin_api {

using TokenHash = std::array<char, 32>;

struct Token {
  static constexpr tables::Spec spec{200, "tokens"};
  TokenId id;
  TokenHash hash{};  ///< SHA-256. A secret is 256 random bits, so no slow hash is needed.
  std::string name;
  Role role{};
  base::TenantId tenant;  ///< None for the platform's staff.
  base::Instant created;
  TokenId created_by;     ///< None if `init` or `restore` made it.
  base::Instant expires;  ///< This and `revoked` are zero for never.
  base::Instant revoked;
  std::vector<wallets::ChannelId> channels;  ///< The only ones that a partner reports for.
  Roles more_roles = 0;
  bool is_oidc = false;  ///< It has no secret, and stands for a member of staff who signs in.
  onboarding::AccountId account;  ///< This and the next: of a merchant's key.
  wallets::CustomerId customer;

  [[nodiscard]] Caller caller() const { return {id, role, tenant, more_roles, account, customer}; }
  [[nodiscard]] bool is_revoked() const { return revoked != base::Instant{}; }
  [[nodiscard]] bool works_at(base::Instant now) const {
    return !is_revoked() && (expires == base::Instant{} || now < expires);
  }

  static auto fields(auto& self) {
    return std::tie(self.hash, self.name, self.role, self.tenant, self.created, self.created_by,
                    self.expires, self.revoked, self.channels, self.more_roles, self.is_oidc,
                    self.account, self.customer);
  }
};

/// Counts the platform's owner tokens that are not revoked and never expire. Its key is zero.
struct LastingOwners {
  static constexpr tables::Spec spec{201, "lasting_owners"};
  std::uint8_t id = 0;
  std::uint64_t count = 0;

  static auto fields(auto& self) { return std::tie(self.count); }
};

struct AuditTag {
  static constexpr std::string_view prefix = "aud";
};

/// What became of a route's need for a second operator. The numbers are stored.
enum class Oversight : std::uint8_t {
  none = 0,
  alone = 1,      ///< The owner did without one.
  requested = 2,  ///< Nothing was changed yet, and the target is the approval.
  approved = 3,
};

inline constexpr std::size_t max_operator_reason_bytes = 140;

/// A change that someone asked for. Of what the caller typed, it holds only an operator's reason.
struct AuditEntry {
  static constexpr tables::Spec spec{202, "audit_trail", tables::Residency::log};
  base::Id<AuditTag> id;
  base::Instant at;
  TokenId token;
  base::TenantId tenant;  ///< The token's.
  std::string action;     ///< The route, such as "POST /v1/cards/{id}/freeze".
  std::string target;     ///< A public id, if there is one.
  std::uint16_t status = 0;
  std::string code;  ///< Of a refusal's first fault.
  std::string address;
  base::TenantId subject;  ///< Whose data a success changed, whoever asked.
  bool is_start = false;   ///< Of a long change, whose end has an entry too.
  Oversight oversight{};
  TokenId approver;
  std::string reason;
  onboarding::AccountId account;  ///< That the caller acted for.

  static auto fields(auto& self) {
    return std::tie(self.at, self.token, self.tenant, self.action, self.target, self.status,
                    self.address, self.code, self.subject, self.is_start, self.oversight,
                    self.approver, self.reason, self.account);
  }
};

/// Who released a card's hold, and why.
struct HoldRelease {
  static constexpr tables::Spec spec{207, "hold_releases", tables::Residency::cached};
  std::uint64_t id = 0;  ///< The number of the card's event.
  TokenId token;
  std::string reason;

  static auto fields(auto& self) { return std::tie(self.token, self.reason); }
};

/// A merchant's keys and webhook endpoints that are in use.
struct Integrations {
  static constexpr tables::Spec spec{208, "merchant_integrations", tables::Residency::cached};
  static constexpr std::size_t max_keys = 10;
  static constexpr std::size_t max_endpoints = 4;
  /// Of both together, ever: each stays in memory.
  static constexpr std::uint32_t max_made = 1'000;

  tables::About<wallets::CustomerId> id;
  std::vector<TokenId> keys;
  std::vector<EndpointId> endpoints;
  std::uint32_t made = 0;

  static auto fields(auto& self) { return std::tie(self.keys, self.endpoints, self.made); }
};

struct Tables {
  explicit Tables(tables::Catalog& catalog)
      : tokens(catalog),
        lasting_owners(catalog),
        audit_trail(catalog),
        idempotency(catalog),
        approvals(catalog),
        endpoints(catalog),
        endpoint_counts(catalog),
        hold_releases(catalog),
        integrations(catalog) {}

  tables::Table<Token> tokens;
  tables::Table<LastingOwners> lasting_owners;
  tables::Table<AuditEntry> audit_trail;
  Idempotency idempotency;
  tables::Table<Approval> approvals;
  tables::Table<WebhookEndpoint> endpoints;
  tables::Table<EndpointCount> endpoint_counts;
  tables::Table<HoldRelease> hold_releases;
  tables::Table<Integrations> integrations;
};

}  // namespace admin_api
