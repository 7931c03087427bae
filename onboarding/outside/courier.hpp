#pragma once

#include <condition_variable>
#include <future>
#include <thread>

#include "onboarding/outside/errands.hpp"

namespace onboarding {

/// Finds the errands that are due. Each party's go one after another on a thread of their own, so
/// a party that is slow or down delays no other.
class Courier {
 public:
  /// `now` is the store's clock.
  Courier(store::Store& store, Errands& errands, std::function<base::Instant()> now);
  /// Waits for the errands in progress.
  ~Courier();

  /// Call it once an errand is durable. It never waits.
  void wake();

 private:
  using Steady = std::chrono::steady_clock;

  struct Setback {
    std::chrono::seconds pause{};
    Steady::time_point until;
  };
  using Setbacks = std::map<std::pair<ErrandKind, std::uint64_t>, Setback>;

  struct Lane {
    std::future<void> round;
    std::atomic<bool> is_busy = false;
    Steady::time_point resumes;  ///< This and the next belong to the round while it is busy.
    Setbacks setbacks;           ///< Of the errands that have failed, which go after the others.
  };

  void serve();
  void look_for_work();
  void run_round(Lane& lane, const std::vector<Errand>& due);

  store::Store& store_;
  Errands& errands_;
  std::function<base::Instant()> now_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool has_news_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::map<std::string, Lane> lanes_;
  std::thread thread_;
};

}  // namespace onboarding
