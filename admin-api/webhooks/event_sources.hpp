#pragma once

#include <span>

#include "admin-api/router.hpp"

namespace admin_api {

/// What it takes to order and filter an event.
struct EventHead {
  std::uint64_t number = 0;
  base::Instant at;
  base::TenantId tenant;
  std::string type;  ///< Empty for a row that is no event.
};

/// A log whose committed rows are events.
struct EventSource {
  std::string_view prefix;  ///< Of its events' ids.
  /// Visits the rows from this number on, while `visit` returns true.
  void (*scan)(const tables::Reader& stored, std::uint64_t from,
               base::FunctionRef<bool(const EventHead&)> visit);
  /// See tables::seek_time.
  std::uint64_t (*seek)(const tables::Reader& stored, base::Instant since);
  /// It never changes, and holds no card number, personal detail or secret.
  JsonObject (*data)(const View& view, std::uint64_t number);
  /// As `scan`, through an index of one merchant's events. Null if it has none for merchants.
  void (*scan_own)(const tables::Reader& stored, wallets::CustomerId merchant, std::uint64_t from,
                   base::FunctionRef<bool(const EventHead&)> visit) = nullptr;
  /// Those whose index has this event. Null if `scan_own` is.
  std::vector<wallets::CustomerId> (*merchants)(const tables::Reader& stored,
                                                std::uint64_t number) = nullptr;
};

/// Cursors hold a position for each, by its place here: so add a new one at the end.
[[nodiscard]] std::span<const EventSource> event_sources();

/// Sorted.
[[nodiscard]] std::vector<std::string> event_types(const Router& router);

}  // namespace admin_api
