#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>

#include "admin-api/http.hpp"

namespace admin_api::server {

/// Carries a streamed body from its producer to its session.
class Pipe {
 public:
  enum class State { open, finished, broken };
  struct Piece {
    std::string bytes;
    State state;
  };

  /// `wake` tells the session that there is something new to take.
  Pipe(StreamSettings settings, std::string first_bytes, std::function<void()> wake)
      : settings_(settings), wake_(std::move(wake)), backlog_(std::move(first_bytes)) {}

  Written put(std::string_view bytes, bool wait) {
    std::unique_lock lock(mutex_);
    const auto settled = [&] {
      return state_ != State::open || backlog_.empty() ||
             backlog_.size() + bytes.size() <= settings_.max_backlog_bytes;
    };
    if (wait) room_.wait(lock, settled);
    if (!settled()) return Written::full;
    if (state_ != State::open) return Written::closed;
    if (backlog_.empty() && !bytes.empty()) wake_();
    backlog_ += bytes;
    return Written::yes;
  }

  Piece take() {
    const std::lock_guard lock(mutex_);
    room_.notify_all();
    return {std::exchange(backlog_, {}), state_};
  }

  /// The first end counts.
  void end(State state) {
    const std::lock_guard lock(mutex_);
    if (state_ != State::open) return;
    state_ = state;
    room_.notify_all();
    wake_();
  }

  [[nodiscard]] bool is_open() const {
    const std::lock_guard lock(mutex_);
    return state_ == State::open;
  }
  [[nodiscard]] bool is_endless() const { return settings_.endless; }

 private:
  const StreamSettings settings_;
  const std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::condition_variable room_;
  std::string backlog_;
  State state_ = State::open;
};

class PipeWriter final : public ResponseStream {
 public:
  explicit PipeWriter(std::shared_ptr<Pipe> pipe) : pipe_(std::move(pipe)) {}
  ~PipeWriter() override { pipe_->end(Pipe::State::broken); }

  Written write(std::string_view bytes) override { return pipe_->put(bytes, false); }
  bool write_blocking(std::string_view bytes) override {
    return pipe_->put(bytes, true) == Written::yes;
  }
  [[nodiscard]] bool is_open() const override { return pipe_->is_open(); }
  void finish() override { pipe_->end(Pipe::State::finished); }

 private:
  std::shared_ptr<Pipe> pipe_;
};

}  // namespace admin_api::server
