#pragma once

#include <vector>

#include "hsm/keyring.hpp"

// For any row with `secret`, `previous_secret` and `previous_until`. `context` is what its secrets
// are sealed as.
namespace admin_api {

/// How long a replaced secret still signs beside the new one.
inline constexpr std::chrono::hours secret_overlap{24};

/// Call it before giving the row a new `secret`.
template <class Webhook>
void retire_secret(Webhook& webhook, base::Instant now) {
  webhook.previous_secret = webhook.secret;
  webhook.previous_until = now + secret_overlap;
}

/// In the clear, newest first.
template <class Webhook>
[[nodiscard]] base::Result<std::vector<std::string>> signing_secrets(const hsm::Keyring& keys,
                                                                     std::string_view context,
                                                                     const Webhook& webhook,
                                                                     base::Instant now) {
  std::vector<std::string> secrets;
  for (const hsm::Sealed* sealed : {&webhook.secret, &webhook.previous_secret}) {
    if (sealed != &webhook.secret && now >= webhook.previous_until) break;
    auto secret = keys.unseal(context, *sealed);
    if (!secret) return base::fail(secret);
    secrets.push_back(*std::move(secret));
  }
  return secrets;
}

}  // namespace admin_api
