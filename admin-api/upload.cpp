#include "admin-api/upload.hpp"

#include <utility>

namespace admin_api {

base::Result<std::string> Upload::take() {
  std::unique_lock lock(mutex_);
  news_.wait(lock, [&] { return state_ != State::open || !backlog_.empty(); });
  if (state_ == State::broken) {
    return base::fail(base::ErrorCode::unavailable, "body", "the upload was cut short");
  }
  if (backlog_.size() >= max_backlog_bytes) resume_();
  return std::exchange(backlog_, {});
}

bool Upload::is_broken() const {
  const std::lock_guard lock(mutex_);
  return state_ == State::broken;
}

void Upload::put(std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  backlog_ += bytes;
  news_.notify_all();
}

bool Upload::is_full() const {
  const std::lock_guard lock(mutex_);
  return backlog_.size() >= max_backlog_bytes;
}

void Upload::end(State state) {
  const std::lock_guard lock(mutex_);
  if (state_ == State::open) state_ = state;
  news_.notify_all();
}

}  // namespace admin_api
