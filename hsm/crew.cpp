#include "hsm/crew.hpp"

#include <pthread.h>

#include <condition_variable>
#include <deque>

#include "base/log.hpp"

namespace hsm {

class Crew::Queue {
 public:
  Queue(std::size_t threads, std::chrono::milliseconds timeout)
      : timeout_(timeout), seats_(threads) {}

  void submit(Device::Use use, Device::Done done) {
    std::unique_lock lock(mutex_);
    if (stopping_ || is_stuck() || waiting_.size() >= Device::max_waiting) {
      ++health_.refused;
      lock.unlock();
      return done(false);
    }
    ++health_.calls;
    waiting_.push_back({std::move(use), std::move(done), Clock::now() + timeout_});
    lock.unlock();
    has_work_.notify_one();
  }

  void work(std::size_t place, const MakeSession& make_session) {
    auto session = make_session();
    while (Device::Use use = take(seats_[place])) {
      use(*session);
      use = nullptr;
      if (const Device::Done done = finish(seats_[place])) done(true);
    }
    session.reset();  // This too may hang.
    const std::lock_guard lock(mutex_);
    seats_[place].left = true;
    has_news_.notify_all();
  }

  /// Returns once the workers have left, or have had their time to.
  void keep_time() {
    std::unique_lock lock(mutex_);
    for (;;) {
      const Clock::time_point now = Clock::now();
      std::vector<Device::Done> late = take_late(now);
      if (!late.empty()) {
        lock.unlock();
        for (const Device::Done& done : late) done(false);
        late.clear();
        lock.lock();
      } else if (stopping_ && (now >= give_up_ || std::ranges::all_of(seats_, &Seat::is_lost))) {
        return;
      } else {
        has_news_.wait_until(lock, next_deadline(now));
      }
    }
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    give_up_ = Clock::now() + timeout_;
    has_work_.notify_all();
    has_news_.notify_all();
  }

  /// Whether its thread can be joined without waiting for the device.
  bool has_left(std::size_t place) const {
    const std::lock_guard lock(mutex_);
    return seats_[place].left;
  }

  DeviceHealth health() const {
    const std::lock_guard lock(mutex_);
    DeviceHealth health = health_;
    health.waiting = waiting_.size();
    health.stuck = is_stuck();
    return health;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    Device::Use use;
    Device::Done done;
    Clock::time_point deadline;
  };

  struct Seat {
    Device::Done done;  ///< Of the running job, until someone takes it to call it.
    Clock::time_point started;
    Clock::time_point deadline;
    bool busy = false;
    bool stuck = false;  ///< Its job has run for a whole timeout.
    bool left = false;

    [[nodiscard]] bool is_lost() const { return left || stuck; }
  };

  Device::Use take(Seat& seat) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return nullptr;
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    seat = {std::move(job.done), Clock::now(), job.deadline, true};
    return std::move(job.use);
  }

  Device::Done finish(Seat& seat) {
    const std::lock_guard lock(mutex_);
    if (is_stuck() && !stopping_) base::log::info("the HSM answers again");
    seat.busy = seat.stuck = false;
    return std::exchange(seat.done, nullptr);
  }

  bool is_stuck() const { return std::ranges::all_of(seats_, &Seat::stuck); }

  std::vector<Device::Done> take_late(Clock::time_point now) {
    const bool was_stuck = is_stuck();
    std::vector<Device::Done> late;
    for (Seat& seat : seats_) {
      if (seat.done && seat.deadline <= now) late.push_back(std::exchange(seat.done, nullptr));
      seat.stuck = seat.busy && seat.started + timeout_ <= now;
    }
    const bool stuck = is_stuck();
    if (stuck && !was_stuck) base::log::error("the HSM does not answer; its work is refused");
    for (; !waiting_.empty() && (stuck || waiting_.front().deadline <= now); waiting_.pop_front()) {
      late.push_back(std::move(waiting_.front().done));
    }
    health_.timeouts += late.size();
    return late;
  }

  /// No job that is yet to come is due sooner, so `submit` need not wake the timekeeper.
  Clock::time_point next_deadline(Clock::time_point now) const {
    Clock::time_point next = stopping_ ? give_up_ : now + timeout_;
    if (!waiting_.empty()) next = std::min(next, waiting_.front().deadline);
    for (const Seat& seat : seats_) {
      if (seat.done) next = std::min(next, seat.deadline);
      if (seat.busy && !seat.stuck) next = std::min(next, seat.started + timeout_);
    }
    return next;
  }

  const std::chrono::milliseconds timeout_;
  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_news_;
  std::deque<Job> waiting_;
  std::vector<Seat> seats_;
  DeviceHealth health_;
  bool stopping_ = false;
  Clock::time_point give_up_;
};

Crew::Crew(std::size_t threads, std::chrono::milliseconds timeout, const MakeSession& make_session)
    : queue_(std::make_shared<Queue>(threads, timeout)) {
  for (std::size_t place = 0; place < threads; ++place) {
    workers_.emplace_back([queue = queue_, place, make_session] {
      ::pthread_setname_np(::pthread_self(), "hsm");
      queue->work(place, make_session);
    });
  }
  timekeeper_ = std::thread([this] { queue_->keep_time(); });
}

namespace {
std::atomic<bool> any_abandoned = false;
}

void abandon(std::thread& thread) {
  any_abandoned = true;
  thread.detach();
}

bool has_abandoned_thread() { return any_abandoned; }

void Crew::stop() {
  if (!timekeeper_.joinable()) return;
  queue_->stop();
  timekeeper_.join();
  for (std::size_t place = 0; place < workers_.size(); ++place) {
    queue_->has_left(place) ? workers_[place].join() : abandon(workers_[place]);
  }
}

void Crew::submit(Device::Use use, Device::Done done) {
  queue_->submit(std::move(use), std::move(done));
}

DeviceHealth Crew::health() const { return queue_->health(); }

}  // namespace hsm
