#pragma once

#include <map>
#include <set>

#include "admin-api/webhooks/endpoint.hpp"
#include "admin-api/webhooks/feed.hpp"

namespace admin_api {

/// Knows which endpoints may have something to send, so that merchants with no news cost nothing.
/// Make a new one whenever an endpoint is added or changed.
class EndpointWatch {
 public:
  /// Every tenant's enabled endpoint, and each merchant's that has had an event since it rested.
  [[nodiscard]] std::set<EndpointId> update(const tables::Reader& stored);
  /// It had nothing to send, in a snapshot no older than the last update's.
  void rest(const WebhookEndpoint& endpoint);
  [[nodiscard]] bool is_empty() const { return awake_.empty() && by_merchant_.empty(); }

 private:
  void begin(const tables::Reader& stored);

  FeedPosition unread_;  ///< Empty before the first update.
  std::set<EndpointId> awake_;
  std::multimap<wallets::CustomerId, EndpointId> by_merchant_;
};

}  // namespace admin_api
