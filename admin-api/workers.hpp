#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/function_ref.hpp"

namespace admin_api {

/// A few threads with a bounded queue. They run at a lower priority than the rest of the process,
/// so that a busy machine serves authorizations first. Any thread may call it.
class Workers {
 public:
  /// Gives up the task's place. A task calls it before the end of its answer, or else a client's
  /// next request could be refused for the sake of its last.
  using Leave = base::FunctionRef<void()>;
  using Task = std::function<void(Leave)>;

  /// `max_tasks` counts those that run and those that wait.
  Workers(std::size_t threads, std::size_t max_tasks);
  ~Workers() { stop(); }

  /// False, and nothing is run, if it is full or stopped. A task's exception is logged.
  [[nodiscard]] bool post(Task task);
  [[nodiscard]] bool is_full() const;
  /// Drops the tasks that wait, and waits for those that run.
  void stop();

 private:
  void serve();

  const std::size_t max_tasks_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> waiting_;
  std::size_t tasks_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace admin_api
