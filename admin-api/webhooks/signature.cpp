#include "admin-api/webhooks/signature.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>

#include "base/invariant.hpp"
#include "net/base64.hpp"

namespace admin_api {
namespace {

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string hmac_sha256(std::string_view secret, std::string_view content) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> mac{};
  unsigned size = 0;
  base::invariant(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
                       unsigned_bytes(content), content.size(), mac.data(), &size) != nullptr,
                  "OpenSSL has HMAC-SHA-256");
  return {mac.begin(), mac.begin() + size};
}

}  // namespace

std::string format_webhook_secret(std::string_view secret) {
  return "whsec_" + net::to_base64(secret);
}

net::Headers webhook_headers(std::string_view id, base::Instant sent, std::string_view body,
                             std::span<const std::string> secrets) {
  const std::string seconds =
      std::to_string(std::chrono::floor<std::chrono::seconds>(sent).time_since_epoch().count());
  const std::string content = fmt::format("{}.{}.{}", id, seconds, body);
  std::string signatures;
  for (const std::string& secret : secrets) {
    signatures.append(signatures.empty() ? "v1," : " v1,")
        .append(net::to_base64(hmac_sha256(secret, content)));
  }
  return {{"webhook-id", std::string(id)},
          {"webhook-timestamp", seconds},
          {"webhook-signature", signatures}};
}

}  // namespace admin_api
