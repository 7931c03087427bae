#include "risk/calendar.hpp"

namespace risk {

void Calendar::turn_to(base::Instant now) {
  namespace chrono = std::chrono;
  const base::Date today = zone_.date_at(now);
  const base::Date monday = today - (chrono::weekday(today) - chrono::Monday);
  const chrono::year_month_day date(today);
  const chrono::year_month month = date.year() / date.month();
  spans_ = {{{start_of(today), start_of(today + chrono::days(1))},
             {start_of(monday), start_of(monday + chrono::weeks(1))},
             {start_of(month / 1), start_of((month + chrono::months(1)) / 1)},
             {start_of(date.year() / 1 / 1), start_of((date.year() + chrono::years(1)) / 1 / 1)}}};
}

/// By bisection, since where clocks change at midnight a day may have no 00:00, or two.
std::chrono::sys_seconds Calendar::start_of(base::Date date) const {
  std::chrono::sys_seconds earlier = date - std::chrono::days(1);
  std::chrono::sys_seconds within = date + std::chrono::days(1);
  while (within - earlier > std::chrono::seconds(1)) {
    const auto middle = earlier + (within - earlier) / 2;
    (zone_.date_at(middle) < date ? earlier : within) = middle;
  }
  return within;
}

}  // namespace risk
