#include "app/clock_guard.hpp"

namespace app {

base::Instant ClockGuard::read(base::Instant wall, Steady steady) {
  using std::chrono::floor;
  const std::scoped_lock lock(mutex_);
  const base::Instant expected =
      trusted_ ? trusted_->first + floor<std::chrono::microseconds>(steady - trusted_->second)
               : wall;
  if (wall - expected > largest_step) {
    jump_ = floor<std::chrono::seconds>(wall - expected);
    return expected;
  }
  jump_.reset();
  // After a step back, keep the later time as the mark: putting the clock right is no jump.
  if (wall >= expected - largest_step) trusted_ = {wall, steady};
  return wall;
}

std::optional<std::chrono::seconds> ClockGuard::jump() const {
  const std::scoped_lock lock(mutex_);
  return jump_;
}

void ClockGuard::accept() {
  const std::scoped_lock lock(mutex_);
  trusted_.reset();
  jump_.reset();
}

}  // namespace app
