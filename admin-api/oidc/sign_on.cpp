#include "admin-api/oidc/sign_on.hpp"

#include "admin-api/gate.hpp"
#include "admin-api/tokens.hpp"
#include "base/text.hpp"
#include "onboarding/accounts.hpp"
#include "onboarding/outside/office.hpp"

namespace admin_api {
namespace {

Refusal refusal_of_token(const base::Error& error) {
  if (error.code != base::ErrorCode::forbidden) return error;
  return refuse(401, "UNAUTHORIZED", "Authorization", error.message).value();
}

Caller caller_for(const onboarding::Account& account) {
  return {.role = Role::business,
          .tenant = account.tenant,
          .account = account.id,
          .customer = account.customer};
}

}  // namespace

std::optional<std::string_view> SignOn::token_in(const Route& route, const Request& request) const {
  if (route.permission == Permission::anyone || verifier_.settings().issuer.empty()) {
    return std::nullopt;
  }
  const auto token = bearer_token(request);
  return token && looks_like_jwt(*token) ? token : std::nullopt;
}

Caller SignOn::roles_of(const OidcClaims& claims) const {
  using enum Role;
  Caller caller{.role = business};
  // The last that it has is the one that the audit trail shows.
  for (const Role role : {agent, viewer, support, reviewer, finance, admin, owner}) {
    const std::string name = verifier_.settings().role_prefix + std::string(name_of(role));
    if (std::ranges::count(claims.realm_roles, name) == 0) continue;
    caller.role = role;
    caller.more_roles |= bit_of(role);
  }
  // Which tenant it is does not matter to a permission.
  if (caller.role == business || !verifier_.settings().staff_see_all_tenants) caller.tenant = {1};
  return caller;
}

std::optional<base::Result<Caller, Refusal>> SignOn::roles_at_once(std::string_view token) {
  const auto claims = verifier_.check_at_once(token, base::wall_clock());
  if (!claims) return std::nullopt;
  return claims->map([&](const OidcClaims& good) { return roles_of(good); })
      .map_error(refusal_of_token);
}

base::Result<Caller, Refusal> SignOn::caller_of(std::string_view token) {
  const auto claims = verifier_.check(token, base::wall_clock());
  if (!claims) return tl::unexpected(refusal_of_token(claims.error()));
  // Without the issuer, whose address may change while its subjects stay.
  const hsm::Digest login = onboarding::claim_of(services_.keys, {"oidc", claims->subject});
  return roles_of(*claims).role == Role::business ? business(login) : staff(login, *claims);
}

base::Result<base::TenantId, Refusal> SignOn::tenant(const Context& context) const {
  if (const auto found = context.tenant_or_default(verifier_.settings().tenant)) return *found;
  return refuse(503, "UNAVAILABLE", "", "the tenant that [oidc] names has not been made yet");
}

base::Result<Caller, Refusal> SignOn::business(const hsm::Digest& login) const {
  const Caller nobody;
  const Desk desk(services_, nobody);
  auto known = desk.read([&](const View& view) -> base::Result<Caller, Refusal> {
    const auto claim = view.stored.find<onboarding::Claim>(login);
    return claim && claim->account ? caller_for(view.stored.at<onboarding::Account>(claim->account))
                                   : nobody;
  });
  if (!known || known->account) return known;
  return desk.change([&](Change& change) {
    return tenant(change).map([&](base::TenantId home) {
      return caller_for(
          open_account({services_.office.tables, services_.office.persons, change.step}, home,
                       onboarding::AccountKind::business, login, ""));
    });
  });
}

base::Result<Caller, Refusal> SignOn::staff(const hsm::Digest& login, const OidcClaims& claims) {
  const Caller roles = roles_of(claims);
  // Not a SHA-256, so no secret hashes to it.
  TokenHash hash{};
  std::ranges::copy(login, hash.begin());
  const auto is_current = [&](const std::optional<Token>& token) {
    return token && (token->is_revoked() ||
                     (token->more_roles == roles.more_roles && !token->tenant == !roles.tenant));
  };
  auto token = services_.tokens.with_hash(hash);
  if (!is_current(token)) {
    const std::lock_guard lock(enrolling_);
    token = services_.tokens.with_hash(hash);
    const Caller nobody;
    const auto put = Desk(services_, nobody).change([&](Change& change) {
      const auto home = roles.tenant ? tenant(change) : base::TenantId{};
      return home.map([&](base::TenantId scope) {
        Token row = token ? services_.tables.tokens.at(token->id) : Token{.hash = hash};
        row.name = base::mask_pans_in(base::printable(base::cut_utf8(
            claims.name.empty() ? claims.subject : claims.name, wallets::max_name_bytes)));
        row.role = roles.role;
        row.more_roles = roles.more_roles;
        row.tenant = scope;
        row.is_oidc = true;
        if (!token) return add_token(services_.tables, row, change.step);
        change.step.put(services_.tables.tokens, row);
        return row;
      });
    });
    if (!put) return base::fail(put);
    services_.tokens.put(*put);
    token = *put;
  }
  if (!token || token->is_revoked()) return tl::unexpected(bad_token());
  return token->caller();
}

}  // namespace admin_api
