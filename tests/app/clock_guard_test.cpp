#include "app/clock_guard.hpp"

#include <gtest/gtest.h>

namespace app {
namespace {

using namespace std::chrono_literals;

constexpr base::Instant noon = std::chrono::sys_days(2026y / 3 / 14) + 12h;
constexpr ClockGuard::Steady boot;

TEST(ClockGuard, KeepsRealTimeThroughAJumpUntilTheClockIsPutBack) {
  ClockGuard clock;
  EXPECT_EQ(clock.read(noon, boot), noon);
  EXPECT_EQ(clock.read(noon + 48h + 5min, boot + 48h), noon + 48h + 5min);
  EXPECT_EQ(clock.read(noon + 100h + 5min, boot + 49h), noon + 49h + 5min);
  EXPECT_EQ(clock.jump(), 51h);
  EXPECT_EQ(clock.read(noon + 50h, boot + 50h), noon + 50h);
  EXPECT_EQ(clock.jump(), std::nullopt);
}

TEST(ClockGuard, TakesAJumpThatAnOperatorAccepts) {
  ClockGuard clock;
  EXPECT_EQ(clock.read(noon, boot), noon);
  EXPECT_EQ(clock.read(noon + 24h, boot), noon);
  clock.accept();
  EXPECT_EQ(clock.read(noon + 24h, boot), noon + 24h);
}

TEST(ClockGuard, PuttingRightAClockThatFellBackIsNoJump) {
  ClockGuard clock;
  EXPECT_EQ(clock.read(noon, boot), noon);
  EXPECT_EQ(clock.read(noon - 24h, boot + 1s), noon - 24h);
  EXPECT_EQ(clock.read(noon + 2s, boot + 2s), noon + 2s);
}

}  // namespace
}  // namespace app
