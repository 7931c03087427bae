#pragma once

#include "admin-api/tables.hpp"
#include "admin-api/webhooks/feed.hpp"

namespace admin_api {

/// Events that one snapshot gave for one endpoint. Its cursor is stored when the round ends.
struct DeliveryRound {
  static constexpr std::size_t max_events = 100;
  /// So that an operator's change is soon obeyed, however slow the endpoint.
  static constexpr std::chrono::seconds max_time{1};

  WebhookEndpoint endpoint;
  FeedPage page;
  bool is_replay = false;
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
  std::size_t delivered = 0;
  std::optional<DeliveryFailure> failure;

  [[nodiscard]] bool is_complete() const { return delivered == page.events.size(); }
  [[nodiscard]] bool is_over() const {
    return is_complete() || failure ||
           (delivered > 0 && std::chrono::steady_clock::now() - began > max_time);
  }
  [[nodiscard]] std::string next_id() const {
    return std::string(page.events[delivered].json.at("id").as_string());
  }
};

/// A waiting replay comes before any new event.
[[nodiscard]] DeliveryRound plan_round(const View& view, const WebhookEndpoint& endpoint);

/// Moves the cursor past what was delivered, unless an operator has voided the round.
void store_round(Tables& tables, const DeliveryRound& round, tables::Step& step);

}  // namespace admin_api
