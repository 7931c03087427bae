#pragma once

#include "admin-api/router.hpp"

// What is decided from a request's head alone, in memory.
namespace admin_api {

inline constexpr std::size_t max_idempotency_key_bytes = 255;

/// The caller, or 401. Where the route needs no token, a caller without one has no role.
[[nodiscard]] base::Result<Caller, Refusal> authenticate(const Route& route, const Request& request,
                                                         const TokenDirectory& tokens,
                                                         const hsm::Keyring& keys);
/// Nothing unless there is one Authorization header, of this scheme. It points into the request.
[[nodiscard]] std::optional<std::string_view> bearer_token(const Request& request);
[[nodiscard]] Refusal bad_token();

/// Nothing, or 403.
[[nodiscard]] base::Result<void, Refusal> authorize(const Route& route, const Caller& caller);

/// Empty if there is none and the route can do without. It points into the request.
[[nodiscard]] base::Result<std::string_view, Refusal> idempotency_key(const Route& route,
                                                                      const Request& request);

}  // namespace admin_api
