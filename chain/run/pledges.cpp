#include "chain/run/pledges.hpp"

#include <pthread.h>

#include "issuing/referral.hpp"

namespace chain {

Pledges::Pledges() : thread_([this] { keep_deadlines(); }) {}

void Pledges::await(OrderId hold, std::chrono::milliseconds time_left, Runner::Done done) {
  std::unique_lock lock(mutex_);
  if (stopping_ || settled_.erase(hold) != 0) {
    lock.unlock();
    return done();
  }
  const auto entry = deadlines_.emplace(Clock::now() + time_left, std::pair(hold, std::move(done)));
  waiting_.emplace(hold, entry);
  if (entry == deadlines_.begin()) changed_.notify_one();
}

void Pledges::settle(OrderId hold) {
  std::vector<Runner::Done> owed;
  {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    while (const auto waiter = waiting_.extract(hold)) {
      owed.push_back(std::move(deadlines_.extract(waiter.mapped()).mapped().second));
    }
    if (owed.empty() && settled_.insert(hold).second) settled_at_.emplace_back(now, hold);
    for (; !settled_at_.empty() && settled_at_.front().first + issuing::max_referral_age < now;
         settled_at_.pop_front()) {
      settled_.erase(settled_at_.front().second);
    }
  }
  for (const Runner::Done& done : owed) done();
}

void Pledges::stop() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(stopping_, true)) return;
    changed_.notify_one();
  }
  thread_.join();
}

void Pledges::keep_deadlines() {
  pthread_setname_np(pthread_self(), "pledges");
  std::unique_lock lock(mutex_);
  while (!stopping_ || !deadlines_.empty()) {
    const auto first = deadlines_.begin();
    const Clock::time_point due =
        deadlines_.empty() ? Clock::now() + std::chrono::hours(1) : first->first;
    if (!stopping_ && Clock::now() < due) {
      changed_.wait_until(lock, due);
      continue;
    }
    const auto [from, to] = waiting_.equal_range(first->second.first);
    waiting_.erase(
        std::find_if(from, to, [&](const auto& waiter) { return waiter.second == first; }));
    const Runner::Done done = std::move(deadlines_.extract(first).mapped().second);
    lock.unlock();
    done();
    lock.lock();
  }
}

}  // namespace chain
