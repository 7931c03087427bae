#include "ledger/calendar.hpp"

#include <gtest/gtest.h>

namespace ledger {
namespace {

using namespace std::chrono_literals;

base::Instant utc(std::string_view text) {
  return base::parse_instant(text).value_or(base::Instant{});
}

std::string date_in(std::string_view zone, std::chrono::minutes cut_off, std::string_view at) {
  const auto calendar = calendar_for({}, offsets_ahead(zone, utc("2026-01-01")), cut_off);
  return base::format_date(business_date(calendar, utc(at)));
}

TEST(BusinessDates, ADayEndsAtTheCutOffNearestToItsMidnight) {
  // Maputo is two hours ahead.
  EXPECT_EQ(date_in("Africa/Maputo", 0h, "2026-03-14T21:59:59Z"), "2026-03-14");
  EXPECT_EQ(date_in("Africa/Maputo", 0h, "2026-03-14T22:00:00Z"), "2026-03-15");
  EXPECT_EQ(date_in("Africa/Maputo", 17h, "2026-03-14T14:59:59Z"), "2026-03-14");
  EXPECT_EQ(date_in("Africa/Maputo", 17h, "2026-03-14T15:00:00Z"), "2026-03-15");
  EXPECT_EQ(date_in("Africa/Maputo", 3h, "2026-03-15T00:59:59Z"), "2026-03-14");
  EXPECT_EQ(date_in("Africa/Maputo", 3h, "2026-03-15T01:00:00Z"), "2026-03-15");
}

TEST(BusinessDates, FollowSummerTimeDecadesAhead) {
  for (const std::string year : {"2026", "2037", "2070"}) {
    EXPECT_EQ(date_in("America/New_York", 17h, year + "-01-10T21:30:00Z"), year + "-01-10");
    EXPECT_EQ(date_in("America/New_York", 17h, year + "-07-10T21:30:00Z"), year + "-07-11");
  }
  // The second Sunday of March 2070 is the 9th.
  EXPECT_EQ(date_in("America/New_York", 17h, "2070-03-08T21:30:00Z"), "2070-03-08");
  EXPECT_EQ(date_in("America/New_York", 17h, "2070-03-09T21:30:00Z"), "2070-03-10");
}

TEST(BusinessDates, DoNotGoBackWithTheClocks) {
  // On this night New York's 01:30 is both 05:30 and 06:30 in UTC.
  EXPECT_EQ(date_in("America/New_York", 90min, "2026-11-01T05:29:59Z"), "2026-10-31");
  for (const std::string time : {"05:30", "06:00", "06:29", "06:30"}) {
    EXPECT_EQ(date_in("America/New_York", 90min, "2026-11-01T" + time + ":00Z"), "2026-11-01");
  }
  EXPECT_EQ(date_in("America/New_York", 90min, "2026-11-02T06:29:59Z"), "2026-11-01");
}

}  // namespace
}  // namespace ledger
