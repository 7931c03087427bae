#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "base/time.hpp"

namespace app {

/// Keeps a wall clock that leaps forward out of the books. Journaled time never goes back, so one
/// wrong reading would expire every hold and card for good. While the wall clock is far ahead of
/// the time that has really passed, it gives that time instead. Any thread may call it.
class ClockGuard {
 public:
  using Steady = std::chrono::steady_clock::time_point;
  static constexpr std::chrono::hours largest_step{1};

  [[nodiscard]] base::Instant read(base::Instant wall, Steady steady);
  [[nodiscard]] base::Instant now() {
    return read(base::wall_clock(), std::chrono::steady_clock::now());
  }

  /// How far ahead the wall clock was at the last reading, if it is being distrusted.
  [[nodiscard]] std::optional<std::chrono::seconds> jump() const;
  /// Trusts the next reading, whatever it is.
  void accept();

 private:
  mutable std::mutex mutex_;
  std::optional<std::pair<base::Instant, Steady>> trusted_;
  std::optional<std::chrono::seconds> jump_;
};

}  // namespace app
