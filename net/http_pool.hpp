#pragma once

#include <functional>
#include <memory>

#include "net/http_client.hpp"

namespace net {

/// Makes many requests at once on one thread of its own, and keeps their connections open. Any
/// thread may call it, and none waits but for `stop`.
class HttpPool {
 public:
  struct Post {
    std::string url;
    Headers headers;
    std::string body;
    std::chrono::milliseconds timeout{};  ///< For the whole exchange. More than zero.
    std::string method = "POST";
  };
  /// As HttpClient::send has it. It must not wait.
  using Done = std::function<void(base::Result<HttpReply>)>;

  /// Past `max_per_origin` requests to one host and port, another fails at once: so one slow server
  /// cannot use up the room of the others. Fails if the TLS files cannot be used.
  [[nodiscard]] static base::Result<std::unique_ptr<HttpPool>> start(HttpClientSettings settings,
                                                                     std::size_t max_per_origin);

  virtual ~HttpPool() = default;

  /// Calls `done` exactly once, on the pool's thread or on this one.
  virtual void post(Post post, Done done) = 0;

  /// Fails all that is in flight, and all that comes later. The destructor calls it too.
  virtual void stop() = 0;
};

}  // namespace net
