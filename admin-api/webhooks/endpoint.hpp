#pragma once

#include <vector>

#include "wallets/rows.hpp"

namespace admin_api {

/// For each source of events, the number of the next row to read. One that is missing is zero.
using FeedPosition = std::vector<std::uint64_t>;

struct EndpointTag {
  static constexpr std::string_view prefix = "hook";
};
using EndpointId = base::Id<EndpointTag>;

/// The numbers are stored.
enum class EndpointStatus : std::uint8_t {
  enabled = 0,
  disabled = 1,  ///< By an operator.
  gone = 2,      ///< It answered 410.
  failed = 3,    ///< Every retry failed.
  deleted = 4,
};
[[nodiscard]] std::string_view name_of(EndpointStatus status);

struct DeliveryFailure {
  base::Instant at;
  std::string event;
  std::uint16_t status = 0;  ///< Zero if there was no reply.
  std::string cause;

  static auto fields(auto& self) { return std::tie(self.at, self.event, self.status, self.cause); }
};

/// Where a tenant's events are posted, and how far that has come.
struct WebhookEndpoint {
  static constexpr tables::Spec spec{205, "webhook_endpoints"};
  static constexpr std::size_t max_for_tenant = 16;
  static constexpr std::size_t max_types = 100;
  static constexpr std::size_t max_replays = 100;
  static constexpr std::size_t failures_kept = 10;

  EndpointId id;
  base::TenantId tenant;
  std::string url;
  std::vector<std::string> types;  ///< Empty for all.
  hsm::Sealed secret;
  hsm::Sealed previous_secret;
  base::Instant previous_until;
  base::Instant created;
  EndpointStatus status{};
  /// Rises when an operator redirects, rewinds or restarts it, which voids what is in flight.
  std::uint64_t revision = 0;
  FeedPosition position;
  std::vector<std::string> replays;  ///< Events to send again, ahead of the others.
  std::uint32_t attempts = 0;        ///< That have failed since the last success.
  base::Instant retry_at;
  base::Instant last_success;
  std::vector<DeliveryFailure> failures;  ///< Newest first.
  wallets::CustomerId customer;           ///< A merchant's gets only its own events.

  /// Sets when to retry, or gives up.
  void note_failure(DeliveryFailure failure);
  /// Forgets the back-off, and voids what is in flight.
  void start_afresh();
  [[nodiscard]] std::string secret_context() const;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.url, self.types, self.secret, self.previous_secret,
                    self.previous_until, self.created, self.status, self.revision, self.position,
                    self.replays, self.attempts, self.retry_at, self.last_success, self.failures,
                    self.customer);
  }
};

/// How many a tenant has that are not deleted.
struct EndpointCount {
  static constexpr tables::Spec spec{206, "webhook_endpoint_counts"};
  base::TenantId id;
  std::uint32_t count = 0;

  static auto fields(auto& self) { return std::tie(self.count); }
};

}  // namespace admin_api
