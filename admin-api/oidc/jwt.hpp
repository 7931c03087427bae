#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"

// An access token in the form of RFC 7519. Pure.
namespace admin_api {

inline constexpr std::size_t max_jwt_bytes = std::size_t{16} << 10U;
/// How far the provider's clock may be from ours.
inline constexpr std::chrono::seconds jwt_leeway{5};

struct OidcClaims {
  std::string subject;  ///< 1 to 255 bytes of printable UTF-8.
  std::string name;     ///< `preferred_username`, if it is such text too. Else empty.
  std::vector<std::string> realm_roles;
  base::Instant expires;  ///< Without the leeway, so it may just have passed.
};

enum class JwtAlgorithm { rs256, ps256, es256 };
[[nodiscard]] std::string_view name_of(JwtAlgorithm algorithm);

/// A token whose claims would do. Believe none of them until a KeySet has checked the signature.
struct UnverifiedJwt {
  JwtAlgorithm algorithm = JwtAlgorithm::rs256;
  std::string key_id;  ///< May be empty.
  std::string signed_text;
  std::string signature;
  OidcClaims claims;
};

/// Whether it has three parts with dots between them, which no token of our own has.
[[nodiscard]] bool looks_like_jwt(std::string_view token);

/// Checks all but the signature. An error is `forbidden`, and repeats nothing of the token.
[[nodiscard]] base::Result<UnverifiedJwt> read_jwt(std::string_view token, std::string_view issuer,
                                                   std::string_view audience, base::Instant now);

/// The error for a bad token. `cause` follows "the token ".
[[nodiscard]] tl::unexpected<base::Error> refuse_jwt(std::string_view cause);

}  // namespace admin_api
