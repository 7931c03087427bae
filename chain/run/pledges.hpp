#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <set>
#include <thread>

#include "chain/funding/purse_rows.hpp"
#include "chain/run/runner.hpp"

namespace chain {

/// The authorizations that wait for holds. It keeps their deadlines on a thread of its own, which
/// waits for nothing else. Any thread may call it.
class Pledges {
 public:
  Pledges();
  ~Pledges() { stop(); }

  /// As Runner::await.
  void await(OrderId hold, std::chrono::milliseconds time_left, Runner::Done done);
  /// Its fate is durable. A lane may say so before anybody has begun to wait.
  void settle(OrderId hold);
  /// Ends every wait, now and later.
  void stop();

 private:
  using Clock = std::chrono::steady_clock;
  using Deadlines = std::multimap<Clock::time_point, std::pair<OrderId, Runner::Done>>;

  void keep_deadlines();

  std::mutex mutex_;  ///< Guards all but the thread.
  std::condition_variable changed_;
  bool stopping_ = false;
  Deadlines deadlines_;
  std::multimap<OrderId, Deadlines::iterator> waiting_;
  std::set<OrderId> settled_;  ///< Lately, and with nobody waiting.
  std::deque<std::pair<Clock::time_point, OrderId>> settled_at_;
  std::thread thread_;
};

}  // namespace chain
