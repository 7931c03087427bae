#include "switch/monitor.hpp"

#include "base/log.hpp"

namespace switching {

bool Monitor::may_log() {
  if (const Moment now = std::chrono::steady_clock::now(); now >= period_ends_) {
    if (unlogged_ != 0) base::log::warning("link {}: {} lines were not logged", link_, unlogged_);
    period_ends_ = now + log_period;
    logged_ = 0;
    unlogged_ = 0;
  }
  const bool allowed = logged_ < log_lines;
  if (allowed) {
    ++logged_;
  } else {
    ++unlogged_;
  }
  return allowed;
}

void Monitor::event(std::string_view text) {
  if (may_log()) base::log::info("link {}: {}", link_, text);
}

void Monitor::error(std::string text) {
  if (may_log()) base::log::warning("link {}: {}", link_, text);
  last_error_ = LinkError{base::wall_clock(), std::move(text)};
}

void Monitor::show(const Watch::Sighting& sighting) {
  std::erase_if(watchers_, [&](const std::weak_ptr<Watch>& watcher) {
    const std::shared_ptr<Watch> watch = watcher.lock();
    if (watch) watch->offer(sighting);
    return !watch;
  });
}

bool Monitor::add_watcher(const std::shared_ptr<Watch>& watch) {
  std::erase_if(watchers_, [](const std::weak_ptr<Watch>& watcher) { return watcher.expired(); });
  if (watchers_.size() >= max_watchers) return false;
  watchers_.push_back(watch);
  if (ended_) end_watches();
  return true;
}

void Monitor::end_watches() {
  ended_ = true;
  for (const std::weak_ptr<Watch>& watcher : std::exchange(watchers_, {})) {
    if (const std::shared_ptr<Watch> watch = watcher.lock()) watch->end();
  }
}

void Monitor::report(LinkStatus& status) const {
  status.counters = counters;
  status.last_error = last_error_;
  for (std::size_t number = 0; number < answers_.size(); ++number) {
    if (answers_[number] == 0) continue;
    status.answers.emplace(static_cast<issuing::Reason>(number), answers_[number]);
  }
}

}  // namespace switching
