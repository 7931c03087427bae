#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace admin_api {

/// Carries a request's body to its route while it arrives. The server stops reading from the client
/// while the route is behind, so a body of any size takes little memory. Any thread may use it,
/// also after the server has gone.
class Upload {
 public:
  static constexpr std::size_t max_backlog_bytes = std::size_t{512} << 10U;

  enum class State { open, whole, broken };

  /// `resume` tells the server that there is room again. It must not wait.
  explicit Upload(std::function<void()> resume) : resume_(std::move(resume)) {}

  /// Waits for more bytes, as long as the server's limits on a slow body allow, and gives none at
  /// the end. It fails if the body was cut short, or the request has been answered.
  [[nodiscard]] base::Result<std::string> take();
  [[nodiscard]] bool is_broken() const;

  // For the server.

  void put(std::string_view bytes);
  [[nodiscard]] bool is_full() const;
  /// The first end counts.
  void end(State state);

 private:
  const std::function<void()> resume_;
  mutable std::mutex mutex_;
  std::condition_variable news_;
  std::string backlog_;
  State state_ = State::open;
};

}  // namespace admin_api
