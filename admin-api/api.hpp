#pragma once

#include <memory>

#include "admin-api/http_server.hpp"
#include "admin-api/oidc/settings.hpp"
#include "admin-api/services.hpp"

namespace admin_api {

class Router;

/// What may be running or waiting at once. Beyond each, a request gets 503 and Retry-After.
struct ApiLimits {
  std::size_t commands = 256;  ///< So an authorization never queues behind more than these.
  std::size_t query_threads = 2;
  std::size_t queries = 256;
  std::size_t probes = 32;  ///< Links and metrics.
  std::size_t reports = 8;  ///< They share one thread.
  std::size_t streams = 2;  ///< Each has a thread, as does each watch.
  std::size_t watches = 4;
  std::size_t consultation_threads = 8;
  std::size_t consultations = 64;
  std::size_t examination_threads = 2;
  std::size_t examinations = 32;
  /// Changes that need no token, from one address. Beyond it, a request gets 429.
  std::uint32_t sign_ins_per_minute = 600;
};

struct ApiSettings {
  HttpServerSettings http;
  ApiLimits limits;
  OidcSettings oidc;
};

/// The admin API, on threads of its own.
class Api {
 public:
  /// It is listening when this returns. The store must be open, and have its owner token.
  [[nodiscard]] static base::Result<std::unique_ptr<Api>> start(const ApiSettings& settings,
                                                                const Dependencies& dependencies);
  /// The same with other routes than `all_routes()`.
  [[nodiscard]] static base::Result<std::unique_ptr<Api>> start(const ApiSettings& settings,
                                                                const Dependencies& dependencies,
                                                                Router router);

  /// Stops it first.
  virtual ~Api() = default;

  [[nodiscard]] virtual std::uint16_t port() const = 0;
  /// Drains the server, and waits for all work that it began. Stop it before the store.
  virtual void stop() = 0;
};

}  // namespace admin_api
