#pragma once

#include "admin-api/webhooks/endpoint.hpp"
#include "admin-api/webhooks/event_sources.hpp"

// All sources' events as one list, oldest first.
namespace admin_api {

struct EventFilter {
  base::TenantId tenant;           ///< None for all, and for the platform's own.
  std::vector<std::string> types;  ///< Each a type or such as "cards.*". Empty for all.
  wallets::CustomerId merchant;    ///< If set, only its own.

  [[nodiscard]] bool keeps(const EventHead& head) const;
};

/// Reads one of a filter's types, and refuses one that no event can have.
[[nodiscard]] std::string read_event_type(const Call& call, const Field& field);

struct FeedEvent {
  JsonObject json;
  FeedPosition after;
};

struct FeedPage {
  static constexpr std::size_t max_rows_scanned = 10'000;

  std::vector<FeedEvent> events;
  FeedPosition next;  ///< Also past what the filter left out.
  bool has_more = false;
};

[[nodiscard]] FeedPage read_feed(const View& view, FeedPosition from, const EventFilter& filter,
                                 std::size_t limit);

/// Where the events of this time and later begin.
[[nodiscard]] FeedPosition seek_feed(const tables::Reader& stored, base::Instant since);

/// Empty also for one that `filter` leaves out.
[[nodiscard]] std::optional<JsonObject> find_event(const View& view, std::string_view id,
                                                   const EventFilter& filter);

}  // namespace admin_api
