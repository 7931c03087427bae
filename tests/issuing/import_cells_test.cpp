#include <gmock/gmock.h>

#include "issuing/import/cells.hpp"
#include "issuing/import/dates.hpp"

namespace issuing::imports {
namespace {

using testing::HasSubstr;
using Pairs = std::initializer_list<std::pair<const char*, const char*>>;

template <class T>
std::string cause(const base::Result<T>& result) {
  return result ? "accepted" : result.error().message;
}

std::string shown(const base::Result<base::Instant>& time) {
  return time ? base::format_instant(*time).substr(0, 19) : time.error().message;
}

TEST(ImportCells, ReadsEachFormOfAnExpiry) {
  for (const char* cell : {"3509", "09/35", "9/35", "09-35", "35/09", "09/2035", "2035-09",
                           "2035/9", "203509", "2035-09-30"}) {
    EXPECT_EQ(read_expiry(cell), 3509) << cell;
  }
  EXPECT_EQ(read_expiry("912"), 912);
  for (const auto& [cell, words] : Pairs{{"", "missing"},
                                         {"1235", "only as MMYY"},
                                         {"935", "only as MMYY"},
                                         {"3513", "month"},
                                         {"3500", "month"},
                                         {"05/09", "either part"},
                                         {"09/1999", "year"},
                                         {"Dec-35", "as text"},
                                         {"45678", "as text"},
                                         {"01/09/2035", "as text"}}) {
    EXPECT_THAT(cause(read_expiry(cell)), HasSubstr(words)) << cell;
  }
}

TEST(ImportCells, RestoresZerosOnlyWhereTheWidthIsFixed) {
  EXPECT_EQ(read_digits("42", 4), "0042");
  EXPECT_EQ(read_digits("001", 1), "1");
  EXPECT_FALSE(read_digits("12345", 4));
  EXPECT_EQ(read_code("4821", 6, Width::fixed), "004821");
  EXPECT_EQ(read_code("A21", 6, Width::fixed), "A21");
  EXPECT_EQ(read_code("4821", 15, Width::variable), "4821");
  EXPECT_EQ(read_code("000000", 6, Width::fixed), "");
  EXPECT_EQ(read_code("12E345", 6, Width::fixed), "12E345");
  for (const char* cell : {"6.0731E+11", "6,0731E+11", "6E+11", "6.07e11"}) {
    EXPECT_THAT(cause(read_code(cell, 12, Width::fixed)), HasSubstr("scientific")) << cell;
  }
  EXPECT_THAT(cause(read_code("4821.0", 6, Width::fixed)), HasSubstr("as an amount"));
}

TEST(ImportCells, ReadsADateOnlyIfItsOrderIsKnown) {
  DateReader dates;
  EXPECT_EQ(shown(dates.read("2026-03-04 10:15:18+02:00")), "2026-03-04T08:15:18");
  EXPECT_EQ(shown(dates.read("03/03/2026")), "2026-03-03T00:00:00");
  EXPECT_THAT(shown(dates.read("03/04/2026")), HasSubstr("--date-order"));
  EXPECT_THAT(shown(dates.read("30/03/2026")), HasSubstr("--date-order"));
  dates.learn("25/03/2026 10:00");
  EXPECT_EQ(shown(dates.read("03.04.2026 9:05")), "2026-04-03T09:05:00");
  dates.learn("25/13/2026");
  EXPECT_EQ(shown(dates.read("03/04/2026")), "2026-04-03T00:00:00");
  EXPECT_THAT(shown(dates.read("25/13/2026")), HasSubstr("not a date with the day first"));
  EXPECT_THAT(shown(dates.read("03/04/26")), HasSubstr("--date-order"));
  dates.learn("03/25/2026");
  EXPECT_THAT(shown(dates.read("03/04/2026")), HasSubstr("--date-order"));

  const DateReader american(base::DateOrder::month_first);
  EXPECT_EQ(shown(american.read("3/4/26 12:05 AM")), "2026-03-04T00:05:00");
  EXPECT_EQ(shown(american.read("3/4/2026 1:05:09 pm")), "2026-03-04T13:05:09");
  EXPECT_THAT(shown(american.read("25/03/2026")), HasSubstr("month first"));
  EXPECT_THAT(shown(american.read("02/30/2026")), HasSubstr("not a date"));
}

TEST(ImportCells, ReadsATransmissionTime) {
  for (const char* cell : {"0314101518", "314101518", "2026-03-14T12:15:18+02:00"}) {
    EXPECT_EQ(read_transmission_time(cell, DateReader()), 314101518U) << cell;
  }
  for (const char* cell : {"1314101518", "0314241518", "260314101518", "2026-03-14 10:15", "x"}) {
    EXPECT_FALSE(read_transmission_time(cell, DateReader())) << cell;
  }
}

TEST(ImportCells, TellsAMisspellingFromAnotherName) {
  for (const auto& [name, known] : Pairs{{"staus", "status"},
                                         {"Stauts", "status"},
                                         {"walet", "wallet"},
                                         {"pkvi", "pvki"},
                                         {"Procesor ID", "processor_id"}}) {
    EXPECT_TRUE(is_misspelling(name, known)) << name;
  }
  for (const auto& [name, known] :
       Pairs{{"cvv", "pvv"}, {"pin", "psn"}, {"state", "status"}, {"", "psn"}}) {
    EXPECT_FALSE(is_misspelling(name, known)) << name;
  }
}

}  // namespace
}  // namespace issuing::imports
