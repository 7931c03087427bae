#include "admin-api/workers.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

#include "base/log.hpp"

namespace admin_api {
namespace {

void lower_priority() {
  constexpr int nicer_by = 5;
  // On Linux each thread has its own nice value.
  const auto thread = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, thread, ::getpriority(PRIO_PROCESS, thread) + nicer_by);
}

}  // namespace

Workers::Workers(std::size_t threads, std::size_t max_tasks) : max_tasks_(max_tasks) {
  while (threads_.size() < threads) threads_.emplace_back([this] { serve(); });
}

bool Workers::post(Task task) {
  const std::lock_guard lock(mutex_);
  if (stopping_ || tasks_ >= max_tasks_) return false;
  ++tasks_;
  waiting_.push_back(std::move(task));
  wake_.notify_one();
  return true;
}

bool Workers::is_full() const {
  const std::lock_guard lock(mutex_);
  return tasks_ >= max_tasks_;
}

void Workers::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  waiting_.clear();
  auto threads = std::exchange(threads_, {});
  wake_.notify_all();
  lock.unlock();
  for (std::thread& thread : threads) thread.join();
}

void Workers::serve() {
  lower_priority();
  for (std::unique_lock lock(mutex_);;) {
    wake_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    bool has_left = false;
    const auto leave = [&] {
      const std::lock_guard counting(mutex_);
      if (!std::exchange(has_left, true)) --tasks_;
    };
    try {
      task(leave);
    } catch (const std::exception& failure) {
      base::log::error("admin API: {}", failure.what());
    }
    task = nullptr;  // It may own a large body.
    leave();
    lock.lock();
  }
}

}  // namespace admin_api
