#include "switch/mailbox.hpp"

#include <iterator>

namespace switching {

void Mailbox::finished(store::Works works) {
  const std::lock_guard lock(mutex_);
  if (reactor_ == nullptr) return;
  if (!waiting_.empty()) {
    std::move(works.begin(), works.end(), std::back_inserter(waiting_));
    return;
  }
  waiting_ = std::move(works);
  reactor_->post([this] {
    store::Works taken = take();
    deliver_(taken);
  });
}

store::Works Mailbox::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(waiting_, {});
}

void Mailbox::close() {
  const std::lock_guard lock(mutex_);
  reactor_ = nullptr;
  waiting_.clear();
}

}  // namespace switching
