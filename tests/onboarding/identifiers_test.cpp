#include "onboarding/identifiers.hpp"

#include <gtest/gtest.h>

#include <boost/json.hpp>
#include <fstream>

namespace onboarding {
namespace {

TEST(Identifiers, AgreeWithEveryVector) {
  std::ifstream file(HOLDFAST_SOURCE_DIR "/tests/onboarding/data/id-vectors.json");
  const boost::json::value vectors = boost::json::parse(file);
  int count = 0;
  for (const auto& [kind, parse] : {std::pair("nib", &parse_nib), {"nuit", &parse_nuit}}) {
    for (const bool is_valid : {true, false}) {
      for (const auto& text : vectors.at(kind).at(is_valid ? "valid" : "invalid").as_array()) {
        EXPECT_EQ(parse(text.as_string()).has_value(), is_valid) << text;
        ++count;
      }
    }
  }
  EXPECT_EQ(count, 20);
}

TEST(Identifiers, AreTakenAsPeopleTypeThem) {
  EXPECT_EQ(parse_nuit(" 199.990.012 ").value(), "199990012");
  EXPECT_EQ(parse_nib("mz59 0001 9999 9990 0000 0016 8").value(), "000199999990000000168");
  EXPECT_EQ(parse_nuib("2024 1 000000001 0").value(), "202410000000010");
  EXPECT_EQ(parse_bi("990100000001 b").value(), "990100000001B");
  for (const char* typed :
       {"841234567", "+258 84 123 4567", "(+258) 84-123-4567", "00258841234567", "258841234567"}) {
    EXPECT_EQ(parse_mobile(typed).value(), "+258841234567");
  }
}

TEST(Identifiers, ANearMissIsRefused) {
  EXPECT_FALSE(parse_nib("MZ58000199999990000000168"));
  EXPECT_FALSE(parse_nib("GB82WEST12345698765432"));
  EXPECT_FALSE(parse_nuib("20241000000001"));
  EXPECT_FALSE(parse_bi("9901000000011"));
  for (const char* typed : {"", "84123456", "+27841234567", "+841234567", "211234567"}) {
    EXPECT_FALSE(parse_mobile(typed)) << typed;
  }
}

}  // namespace
}  // namespace onboarding
