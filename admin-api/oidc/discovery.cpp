#include "admin-api/oidc/discovery.hpp"

#include <fmt/core.h>

#include "admin-api/oidc/jose.hpp"
#include "net/http_client.hpp"

namespace admin_api {
namespace {

constexpr std::chrono::seconds provider_timeout{3};
constexpr std::size_t max_provider_reply_bytes = std::size_t{1} << 20U;

tl::unexpected<base::Error> bad_document(std::string_view document, std::string message) {
  return base::fail(base::ErrorCode::unavailable, std::string(document), std::move(message));
}

base::Result<std::string> fetch_document(net::HttpClient& client, std::string_view document,
                                         const std::string& url) {
  if (const auto safe = check_provider_url(url); !safe) {
    return bad_document(document, "its address " + safe.error().message);
  }
  auto reply = client.send(
      {.url = url, .headers = {{"Accept", "application/json"}}, .timeout = provider_timeout});
  if (!reply) return bad_document(document, reply.error().text());
  if (reply->status != 200) return bad_document(document, fmt::format("HTTP {}", reply->status));
  return std::move(reply->body);
}

base::Result<std::string> find_key_set(net::HttpClient& client, std::string_view issuer) {
  constexpr std::string_view document = "the discovery document";
  const std::string_view root = issuer.substr(0, issuer.find_last_not_of('/') + 1);
  const auto text =
      fetch_document(client, document, fmt::format("{}/.well-known/openid-configuration", root));
  if (!text) return base::fail(text);
  const auto metadata = jose::parse_object(*text);
  if (!metadata) return bad_document(document, "it is not a JSON object");
  if (const std::string_view named = jose::text_of(*metadata, "issuer"); named != issuer) {
    return bad_document(document, fmt::format("its issuer is \"{:.200}\", not oidc.issuer", named));
  }
  return std::string(jose::text_of(*metadata, "jwks_uri"));
}

}  // namespace

base::Result<KeySet> discover_keys(const OidcSettings& settings) {
  constexpr std::string_view document = "the key set";
  auto client = net::HttpClient::create({.tls = settings.tls,
                                         .connect_timeout = provider_timeout,
                                         .max_reply_bytes = max_provider_reply_bytes});
  if (!client) return base::fail(client);
  const auto text = find_key_set(*client, settings.issuer).and_then([&](const std::string& url) {
    return fetch_document(*client, document, url);
  });
  if (!text) return base::fail(text);
  auto keys = KeySet::parse(*text);
  if (keys) return *std::move(keys);
  return bad_document(document, fmt::format("it must list at most {} keys", KeySet::max_keys));
}

}  // namespace admin_api
