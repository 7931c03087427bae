#pragma once

#include <deque>
#include <future>

#include "store/store.hpp"

namespace workflow {

/// Background steps that are decided in order, with several in flight, so that a job's pace is not
/// set by the time of a commit. One thread may use it, and not one of the store's.
///
/// Steps behind one that failed are still decided, so each must check that it is next.
class Pipeline {
 public:
  static constexpr std::size_t max_in_flight = 8;

  explicit Pipeline(store::Store& store) : store_(store) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  /// Waits for room, and submits nothing after a failure. `when_durable` runs on this thread, in a
  /// later call.
  void push(store::Decide decide, std::function<void()> when_durable = {});
  /// Waits for every step, and returns `fate`.
  store::Fate drain();
  /// That of the first step that is known to have failed, or else durable.
  [[nodiscard]] store::Fate fate() const { return fate_; }

 private:
  struct InFlight {
    store::Decide decide;
    std::function<void()> when_durable;
    std::future<store::Fate> fate;
  };

  void finish_oldest();

  store::Store& store_;
  std::deque<InFlight> in_flight_;
  store::Fate fate_ = store::Fate::durable;
};

}  // namespace workflow
