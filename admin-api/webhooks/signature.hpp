#pragma once

#include <span>
#include <string>

#include "base/time.hpp"
#include "net/http_text.hpp"

// Signing as the Standard Webhooks specification has it. A secret is its bytes.
namespace admin_api {

inline constexpr std::size_t webhook_secret_bytes = 32;

/// As its owner is given it: "whsec_" and base64.
[[nodiscard]] std::string format_webhook_secret(std::string_view secret);

/// webhook-id, webhook-timestamp, and webhook-signature with a signature for each secret.
[[nodiscard]] net::Headers webhook_headers(std::string_view id, base::Instant sent,
                                           std::string_view body,
                                           std::span<const std::string> secrets);

}  // namespace admin_api
