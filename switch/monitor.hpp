#pragma once

#include <array>
#include <memory>
#include <vector>

#include "switch/session.hpp"
#include "switch/status.hpp"
#include "switch/watch.hpp"

namespace switching {

/// All that an operator sees of a link: counters, the last error, the log and the watchers. For
/// the network thread.
class Monitor {
 public:
  /// Peers cause these lines, so a link logs at most this many in each period.
  static constexpr int log_lines = 20;
  static constexpr std::chrono::seconds log_period{10};

  explicit Monitor(std::string link) : link_(std::move(link)) {}

  void count(issuing::Reason reason) { ++answers_[static_cast<std::size_t>(reason)]; }
  /// Both log it. An error is also kept for the status.
  void event(std::string_view text);
  void error(std::string text);

  [[nodiscard]] bool is_watched() const { return !watchers_.empty(); }
  void show(const Watch::Sighting& sighting);
  /// False if there are too many.
  [[nodiscard]] bool add_watcher(const std::shared_ptr<Watch>& watch);
  void end_watches();

  void report(LinkStatus& status) const;

  LinkCounters counters;

 private:
  [[nodiscard]] bool may_log();

  std::string link_;
  std::array<std::uint64_t, 256> answers_{};
  std::optional<LinkError> last_error_;
  std::vector<std::weak_ptr<Watch>> watchers_;
  bool ended_ = false;
  Moment period_ends_;
  int logged_ = 0;
  std::uint64_t unlogged_ = 0;
};

}  // namespace switching
