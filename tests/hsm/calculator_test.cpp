#include "hsm/calculator.hpp"

#include <gmock/gmock.h>

#include <boost/json/serialize.hpp>

#include "hsm/calculator_lines.hpp"
#include "tests/hsm/vectors.hpp"

namespace hsm {
namespace {

TEST(Calculator, AgreesWithEveryVector) {
  const auto all = vectors();
  EXPECT_EQ(all.size(), 185U);
  for (const Vector& vector : all) {
    const auto result = calculator::calculate(vector.line);
    EXPECT_EQ(result.value_or(""), vector.text("expect"))
        << vector.line << (result ? "" : result.error().text());
  }
}

std::string calculated(const boost::json::object& line) {
  const auto result = calculator::calculate(serialize(line));
  return result ? *result : result.error().text();
}

TEST(Calculator, ChangesAndTranslatesAPin) {
  // In the vectors this block is the PIN 7682, and the PVV of 0653 is 9926.
  const char* const key = "0123456789ABCDEFFEDCBA9876543210";
  boost::json::object line{{"op", "pin_block"}, {"format", "iso0"}, {"key", key},
                           {"pin", "7682"},     {"pvk", key},       {"pan", "4111111111111111"},
                           {"pvki", 1},         {"to_key", key},    {"to_format", "iso4"}};
  const auto with = [&](const boost::json::object& changes) {
    for (const auto& change : changes) line[change.key()] = change.value();
    return calculated(line);
  };
  EXPECT_EQ(with({}), "C456C822EEC1288A");
  const std::string new_block = with({{"pin", "0653"}});
  const std::string old_pvv = with({{"op", "pvv"}, {"pin", "7682"}});
  EXPECT_EQ(with({{"op", "pin_change"},
                  {"block", "C456C822EEC1288A"},
                  {"new_block", new_block},
                  {"pvv", old_pvv}}),
            "9926");
  EXPECT_EQ(with({{"pvv", "9926"}}), "block: the old PIN is wrong");
  const std::string translated = with({{"op", "pin_translate"}});
  EXPECT_EQ(with({{"op", "pin_iso4"}, {"block", translated}}), "7682");
}

TEST(Calculator, PadsAKeyBlockToTheLongestKey) {
  const std::string key = "0123456789ABCDEFFEDCBA9876543210";
  const auto header = [&](const char* op, const char* algorithm) {
    return calculated({{"op", op},
                       {"kbpk", key},
                       {"key", key},
                       {"usage", "P0"},
                       {"algorithm", algorithm},
                       {"mode", "B"}})
        .substr(0, 16);
  };
  EXPECT_EQ(header("tr31_wrap_b", "T"), "B0096P0TB00E0000");
  EXPECT_EQ(header("tr31_wrap_d", "T"), "D0112P0TB00E0000");
  EXPECT_EQ(header("tr31_wrap_d", "A"), "D0144P0AB00E0000");
}

TEST(Calculator, NamesABadInputAndNeverRepeatsIt) {
  for (const Vector& vector : vectors()) {
    for (const auto& member : vector.values) {
      for (const boost::json::value& bad :
           {boost::json::value("SECRET!"), boost::json::value(""), boost::json::value(-1.5)}) {
        boost::json::object line = vector.values;
        line[member.key()] = bad;
        EXPECT_THAT(calculated(line), testing::Not(testing::HasSubstr("SECRET")));
      }
    }
  }
  EXPECT_EQ(calculated({{"op", "kcv_tdes"}}), "key: it is missing");
  EXPECT_EQ(calculated({{"op", "kcv_tdes"}, {"key", "XY"}}), "key: it must be pairs of hex digits");
  EXPECT_FALSE(calculator::calculate("[1"));
}

}  // namespace
}  // namespace hsm
