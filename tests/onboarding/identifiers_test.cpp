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

TEST(Identifiers, AFormsOtherFieldsHaveOneStoredForm) {
  EXPECT_EQ(parse_phone("21 123 456").value(), "+25821123456");
  EXPECT_EQ(parse_phone("0027 (11) 123-4567").value(), "+27111234567");
  EXPECT_EQ(parse_name(" Ana \u00A0 Cossa\n").value(), "Ana Cossa");
  EXPECT_EQ(parse_birth_date("4/3/1990").value(), "1990-03-04");
  for (const char* typed : {"03/29", "3/29", "0329", "03 / 2029"}) {
    EXPECT_EQ(parse_card_expiry(typed).value(), "03/29");
  }
  EXPECT_FALSE(parse_phone("+258 84 123 456"));
  EXPECT_FALSE(parse_name("4111 1111 1111 1111"));
  EXPECT_FALSE(parse_birth_date("29/02/1990"));
  EXPECT_FALSE(parse_card_expiry("13/29"));
}

TEST(Identifiers, AreTakenAsPeoplePasteThem) {
  EXPECT_EQ(parse_mobile("\xE2\x80\xAA+258 84\u2011123\u202F4567\xE2\x80\xAC").value(),
            "+258841234567");
  EXPECT_EQ(parse_nib("IBAN: MZ59 0001\u20139999\u201399900000001\u201368").value(),
            "000199999990000000168");
  EXPECT_EQ(parse_name("Conceic\u0327a\u0303o").value(), "Concei\u00E7\u00E3o");
  EXPECT_EQ(parse_name("Jose\u200B\u0301").value(), "Jos\u00E9");
  EXPECT_EQ(parse_email("<a@b.co.mz>").value(), "a@b.co.mz");
  EXPECT_EQ(parse_email("mailto:a@b.mz").value(), "a@b.mz");
  EXPECT_FALSE(parse_email("a@b.mz,c@d.mz"));
  EXPECT_FALSE(parse_words("\u00A0"));
}

TEST(Identifiers, ACardWorksToTheEndOfItsMonth) {
  using namespace std::chrono_literals;
  const base::Instant april = std::chrono::sys_days(2029y / 4 / 1);
  EXPECT_FALSE(has_expired("03/29", april - 1s));
  EXPECT_TRUE(has_expired("03/29", april));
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

TEST(Identifiers, AnAgeIsReachedOnItsBirthdayAndNoSooner) {
  using namespace std::chrono;
  EXPECT_TRUE(has_reached(years(18), "2009-06-15", 2027y / 6 / 15));
  EXPECT_FALSE(has_reached(years(18), "2009-06-16", 2027y / 6 / 15));
  EXPECT_TRUE(has_reached(years(18), "2010-02-28", 2028y / 2 / 29));
  EXPECT_FALSE(has_reached(years(18), "2010-03-01", 2028y / 2 / 29));
  EXPECT_FALSE(has_reached(years(18), "2008-02-29", 2026y / 2 / 28));
  EXPECT_TRUE(has_reached(years(18), "2008-02-29", 2026y / 3 / 1));
}

}  // namespace
}  // namespace onboarding
