#pragma once

#include "admin-api/router.hpp"
#include "net/http_client.hpp"

namespace admin_api {

inline constexpr std::size_t max_webhook_url_bytes = 2'048;

/// Refuses one that is out of the reach that the operator allows.
[[nodiscard]] inline std::string read_webhook_url(const Call& call, const Field& field) {
  std::string url = field.label(max_webhook_url_bytes);
  if (url.empty()) return url;
  if (const auto usable = net::check_url(url, call.services.webhook_reach); !usable) {
    field.refuse(usable.error().message);
  }
  return url;
}

}  // namespace admin_api
