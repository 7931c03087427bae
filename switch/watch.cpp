#include "switch/watch.hpp"

#include <utility>

#include "iso8583/codec.hpp"

namespace switching {

void Watch::offer(const Sighting& sighting) {
  const std::size_t size = sighting.message.value_or("").size() + sighting.note.size();
  const std::lock_guard lock(mutex_);
  if (lost_ != 0 || queue_.size() >= max_queued_lines || queued_bytes_ + size > max_queued_bytes) {
    ++lost_;
    return;
  }
  queued_bytes_ += size;
  queue_.push_back({.line = {.at = base::wall_clock(),
                             .way = sighting.way,
                             .connection = sighting.connection,
                             .peer = std::string(sighting.peer),
                             .note = std::string(sighting.note)},
                    .message = std::optional<std::string>(sighting.message)});
  if (queue_.size() == 1) arrived_.notify_all();
}

void Watch::end() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  arrived_.notify_all();
}

Traffic Watch::take(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  arrived_.wait_for(lock, patience, [&] { return !queue_.empty() || ended_; });
  std::vector<Queued> taken = std::exchange(queue_, {});
  Traffic traffic{.lost = std::exchange(lost_, 0), .ended = ended_};
  queued_bytes_ = 0;
  lock.unlock();

  if (taken.empty()) return traffic;
  iso8583::Message message;
  traffic.lines.reserve(taken.size());
  for (auto& [line, bytes] : taken) {
    if (bytes) {
      if (auto decoded = decode(*dialect_, *bytes, message); !decoded) line.fault = decoded.error();
      line.rows = describe(*dialect_, message, iso8583::Masking::masked);
    }
    traffic.lines.push_back(std::move(line));
  }
  return traffic;
}

}  // namespace switching
