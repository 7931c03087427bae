#include "admin-api/webhooks/signature.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>

#include "base/invariant.hpp"

namespace admin_api {
namespace {

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string padded_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');  // OpenSSL adds a zero byte.
  text.resize(static_cast<std::size_t>(
      EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), unsigned_bytes(bytes),
                      static_cast<int>(bytes.size()))));
  return text;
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
  return "whsec_" + padded_base64(secret);
}

net::Headers webhook_headers(std::string_view id, base::Instant sent, std::string_view body,
                             std::span<const std::string> secrets) {
  const std::string seconds =
      std::to_string(std::chrono::floor<std::chrono::seconds>(sent).time_since_epoch().count());
  const std::string content = fmt::format("{}.{}.{}", id, seconds, body);
  std::string signatures;
  for (const std::string& secret : secrets) {
    signatures.append(signatures.empty() ? "v1," : " v1,")
        .append(padded_base64(hmac_sha256(secret, content)));
  }
  return {{"webhook-id", std::string(id)},
          {"webhook-timestamp", seconds},
          {"webhook-signature", signatures}};
}

}  // namespace admin_api
