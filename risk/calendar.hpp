#pragma once

#include <array>

#include "base/zone.hpp"
#include "risk/rule.hpp"

namespace risk {

/// The present day, week, month and year in a time zone. It asks the zone only when the day
/// changes. Weeks begin on Monday.
class Calendar {
 public:
  struct Span {
    std::chrono::sys_seconds start;
    std::chrono::sys_seconds end;  ///< The next period's start.
  };

  explicit Calendar(base::Zone zone = {}) : zone_(zone) {}

  [[nodiscard]] Span around(base::Instant now, Period period) {
    if (now < spans_[0].start || now >= spans_[0].end) [[unlikely]] {
      turn_to(now);
    }
    return spans_[static_cast<std::size_t>(period) - 1];
  }

 private:
  void turn_to(base::Instant now);
  [[nodiscard]] std::chrono::sys_seconds start_of(base::Date date) const;

  base::Zone zone_;
  std::array<Span, 4> spans_{};
};

}  // namespace risk
