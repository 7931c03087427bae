#pragma once

#include <map>

#include "switch/reactor.hpp"

namespace app::sandbox {

/// Runs tasks later, on the reactor's thread.
class Agenda {
 public:
  explicit Agenda(switching::Reactor& reactor) : timer_(reactor, [this] { run_due(); }) {}

  /// With no delay, at once.
  void after(std::chrono::milliseconds delay, std::function<void()> task) {
    if (delay.count() == 0) return task();
    due_.emplace(Clock::now() + delay, std::move(task));
    timer_.set(Clock::now());
  }

  [[nodiscard]] std::size_t size() const { return due_.size(); }

 private:
  using Clock = std::chrono::steady_clock;

  void run_due() {
    while (!due_.empty() && due_.begin()->first <= Clock::now())
      due_.extract(due_.begin()).mapped()();
    if (!due_.empty()) timer_.set(Clock::now() + std::chrono::milliseconds(10));
  }

  switching::Timer timer_;
  std::multimap<Clock::time_point, std::function<void()>> due_;
};

}  // namespace app::sandbox
