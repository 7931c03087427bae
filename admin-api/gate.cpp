#include "admin-api/gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "admin-api/sessions.hpp"
#include "admin-api/tokens.hpp"
#include "base/text.hpp"

namespace admin_api {
namespace {

bool is_repeated(const Request& request, std::string_view header) {
  return std::ranges::count_if(request.headers,
                               [&](const net::Header& one) { return one.is_named(header); }) > 1;
}

/// A proxy on this machine connects from loopback for anyone.
bool is_local(const Request& request) {
  return request.peer.is_loopback() && !request.headers.find("Forwarded") &&
         !request.headers.find("X-Forwarded-For");
}

}  // namespace

Refusal bad_token() {
  return refuse(401, "UNAUTHORIZED", "Authorization", "the token is unknown, revoked or expired")
      .value();
}

std::optional<std::string_view> bearer_token(const Request& request) {
  constexpr std::string_view scheme = "bearer ";
  const auto header = request.headers.find("Authorization");
  if (!header || base::to_lower(header->substr(0, scheme.size())) != scheme ||
      is_repeated(request, "Authorization")) {
    return std::nullopt;
  }
  return base::trim(header->substr(scheme.size()));
}

base::Result<Caller, Refusal> authenticate(const Route& route, const Request& request,
                                           const TokenDirectory& tokens, const hsm::Keyring& keys) {
  if (route.permission == Permission::anyone) return Caller{};
  if (route.open_on_loopback && is_local(request) && !request.headers.find("Authorization")) {
    return Caller{.role = Role::metrics};
  }
  const auto token = bearer_token(request);
  if (!token) {
    return refuse(401, "UNAUTHORIZED", "Authorization",
                  "send one header of the form `Authorization: Bearer TOKEN`");
  }
  const base::Instant now = base::wall_clock();
  const auto caller = token->starts_with(session_prefix) ? read_session(keys, *token, now)
                                                         : tokens.find(*token, now);
  if (!caller) return tl::unexpected(bad_token());
  return *caller;
}

base::Result<void, Refusal> authorize(const Route& route, const Caller& caller) {
  if (caller.may(route.permission)) return {};
  if (Caller{.role = caller.role, .more_roles = caller.more_roles}.may(route.permission)) {
    return refuse(403, "FORBIDDEN", "", "this is for the platform's staff, not a tenant's token");
  }
  return refuse(403, "FORBIDDEN", "",
                fmt::format("the role {} lacks the permission {}", name_of(caller.role),
                            name_of(route.permission)));
}

base::Result<std::string_view, Refusal> idempotency_key(const Route& route,
                                                        const Request& request) {
  constexpr std::string_view name = "Idempotency-Key";
  const auto header = request.headers.find(name);
  if (route.carries_secrets || (!header && !route.needs_key)) return std::string_view();
  if (!header) return refuse(400, "REQUIRED", name, "is required, so that a retry is safe");
  std::string_view key = *header;
  // The IETF draft quotes the key, and most clients do not.
  if (key.size() >= 2 && key.front() == '"' && key.back() == '"') {
    key = key.substr(1, key.size() - 2);
  }
  if (key.empty() || key.size() > max_idempotency_key_bytes || is_repeated(request, name) ||
      !std::ranges::all_of(key, [](char c) { return c >= ' ' && c <= '~'; })) {
    return refuse(400, "INVALID_FORMAT", name,
                  fmt::format("must be given once, as 1 to {} printable ASCII characters",
                              max_idempotency_key_bytes));
  }
  return key;
}

}  // namespace admin_api
