#pragma once

#include <memory>

#include "admin-api/services.hpp"
#include "base/result.hpp"

namespace admin_api {

/// Posts each endpoint's events in order, one at a time and at least once, from a thread of its
/// own. No endpoint waits for another. While none is enabled, it reads nothing.
class Deliveries {
 public:
  static constexpr std::chrono::seconds timeout{15};

  explicit Deliveries(const Services& services);
  /// Stops it first.
  ~Deliveries();

  /// Fails if the TLS files cannot be used.
  [[nodiscard]] base::Result<> start();
  /// Call it once a change to an endpoint is durable. Any thread may, and it does not wait.
  void wake();
  /// Stores how far each endpoint has come. Call it before the store stops.
  void stop();

 private:
  class Courier;
  std::unique_ptr<Courier> courier_;
};

}  // namespace admin_api
