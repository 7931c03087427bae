#include "admin-api/oidc/jwt.hpp"

#include <algorithm>
#include <array>

#include "admin-api/oidc/jose.hpp"
#include "base/text.hpp"

namespace admin_api {
namespace {

using jose::text_of;

base::Result<JwtAlgorithm> read_jwt_header(const JsonObject& header) {
  using enum JwtAlgorithm;
  constexpr std::array algorithms{rs256, ps256, es256};
  const auto* const algorithm = std::ranges::find(algorithms, text_of(header, "alg"),
                                                  [](JwtAlgorithm each) { return name_of(each); });
  if (algorithm == algorithms.end()) {
    return refuse_jwt("has an algorithm other than RS256, PS256 and ES256");
  }
  if (header.contains("crit")) return refuse_jwt("has a critical extension in its header");
  std::string type = base::to_lower(text_of(header, "typ"));
  if (type.starts_with("application/")) type.erase(0, type.find('/') + 1);
  if (header.contains("typ") && type != "jwt" && type != "at+jwt") {
    return refuse_jwt("is not an access token: its header's type must be JWT or at+jwt");
  }
  return *algorithm;
}

/// Seconds since 1970, which may have a fraction.
std::optional<base::Instant> numeric_date(const Json* value) {
  constexpr double year_10000 = 253'402'300'800;
  if (value == nullptr || !value->is_number()) return std::nullopt;
  const auto seconds = value->to_number<double>();
  if (!(seconds >= 0 && seconds < year_10000)) return std::nullopt;
  return base::Instant(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
}

base::Result<base::Instant> read_expiry(const JsonObject& claims, base::Instant now) {
  const auto expires = numeric_date(claims.if_contains("exp"));
  if (!expires) return refuse_jwt("has no valid expiry");
  if (now >= *expires + jwt_leeway) return refuse_jwt("has expired");
  if (const Json* written = claims.if_contains("nbf")) {
    const auto starts = numeric_date(written);
    if (!starts || now < *starts - jwt_leeway) return refuse_jwt("is not valid yet");
  }
  return *expires;
}

/// The limit is the one that OpenID Connect sets for a subject.
std::string name_claim(const JsonObject& claims, std::string_view name) {
  constexpr std::size_t max_bytes = 255;
  const std::string_view text = text_of(claims, name);
  return std::string(text.size() <= max_bytes && base::printable(text) == text ? text : "");
}

std::vector<std::string> realm_roles_of(const JsonObject& claims) {
  const Json* access = claims.if_contains("realm_access");
  if (access == nullptr || !access->is_object()) return {};
  const Json* listed = access->get_object().if_contains("roles");
  if (listed == nullptr || !listed->is_array()) return {};
  std::vector<std::string> roles;
  for (const Json& role : listed->get_array()) {
    if (role.is_string()) roles.emplace_back(std::string_view(role.get_string()));
  }
  return roles;
}

base::Result<OidcClaims> read_jwt_claims(const JsonObject& claims, std::string_view issuer,
                                         std::string_view audience, base::Instant now) {
  if (issuer.empty() || text_of(claims, "iss") != issuer) {
    return refuse_jwt("is from another issuer");
  }
  // Keycloak's ID tokens have the same key and header as its access tokens.
  if (claims.contains("typ") && base::to_lower(text_of(claims, "typ")) != "bearer") {
    return refuse_jwt("is not an access token: its type must be Bearer");
  }
  const Json* audiences = claims.if_contains("aud");
  if (audiences == nullptr || !jose::is_or_lists(*audiences, audience)) {
    return refuse_jwt("does not have this API as its audience");
  }
  const auto expires = read_expiry(claims, now);
  if (!expires) return base::fail(expires);
  std::string subject = name_claim(claims, "sub");
  if (subject.empty()) return refuse_jwt("has no valid subject");
  return OidcClaims{std::move(subject), name_claim(claims, "preferred_username"),
                    realm_roles_of(claims), *expires};
}

std::optional<JsonObject> decode_jwt_part(std::string_view part) {
  const auto text = jose::from_base64url(part);
  return text ? jose::parse_object(*text) : std::nullopt;
}

}  // namespace

std::string_view name_of(JwtAlgorithm algorithm) {
  switch (algorithm) {
    case JwtAlgorithm::rs256: return "RS256";
    case JwtAlgorithm::ps256: return "PS256";
    case JwtAlgorithm::es256: break;
  }
  return "ES256";
}

bool looks_like_jwt(std::string_view token) { return std::ranges::count(token, '.') == 2; }

base::Result<UnverifiedJwt> read_jwt(std::string_view token, std::string_view issuer,
                                     std::string_view audience, base::Instant now) {
  if (token.size() > max_jwt_bytes) return refuse_jwt("is too long");
  if (!looks_like_jwt(token)) return refuse_jwt("is not a well-formed JWT");
  const std::string_view signed_text = token.substr(0, token.rfind('.'));
  const auto header = decode_jwt_part(signed_text.substr(0, token.find('.')));
  const auto payload = decode_jwt_part(signed_text.substr(token.find('.') + 1));
  if (!header || !payload) return refuse_jwt("is not a well-formed JWT");
  const auto algorithm = read_jwt_header(*header);
  if (!algorithm) return base::fail(algorithm);
  auto signature = jose::from_base64url(token.substr(signed_text.size() + 1));
  if (!signature || signature->empty()) return refuse_jwt("has a malformed signature");
  auto claims = read_jwt_claims(*payload, issuer, audience, now);
  if (!claims) return base::fail(claims);
  return UnverifiedJwt{*algorithm, std::string(text_of(*header, "kid")), std::string(signed_text),
                       *std::move(signature), *std::move(claims)};
}

tl::unexpected<base::Error> refuse_jwt(std::string_view cause) {
  return base::fail(base::ErrorCode::forbidden, "Authorization", "the token " + std::string(cause));
}

}  // namespace admin_api
