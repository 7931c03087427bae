#include "admin-api/oidc/jose.hpp"
#include "admin-api/oidc/key_set.hpp"
#include "base/invariant.hpp"
#include "base/text.hpp"
#include "tests/admin-api/jwt_text.hpp"

namespace {

using namespace admin_api;

void try_token(std::string_view token, const std::optional<KeySet>& keys) {
  const base::Instant now(std::chrono::seconds(1000));
  const auto jwt = read_jwt(token, "issuer", "holdfast", now);
  if (!jwt) {
    base::invariant(jwt.error().code == base::ErrorCode::forbidden, "a bad token is forbidden");
    return;
  }
  const OidcClaims& claims = jwt->claims;
  base::invariant(claims.expires + jwt_leeway > now, "a good token has not expired");
  base::invariant(!claims.subject.empty() && base::printable(claims.subject) == claims.subject,
                  "a subject can be shown");
  base::invariant(jwt->signed_text + "." + to_base64url(jwt->signature) == token,
                  "a token has one spelling");
  if (keys) static_cast<void>(keys->check(*jwt));
}

}  // namespace

/// The input is tried as a token, and as lines that the fuzzer need not encode: a header, claims, a
/// key set and a signature.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view text(reinterpret_cast<const char*>(data), size);
  try_token(text, std::nullopt);
  base::invariant(jose::from_base64url(to_base64url(text)) == text, "it decodes what is encoded");
  const auto take_line = [&] {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
  };
  const std::string_view header = take_line();
  const std::string_view claims = take_line();
  const auto keys = KeySet::parse(take_line());
  try_token(jwt_text(header, claims) + "." + to_base64url(text), keys);
  return 0;
}
