#include "onboarding/emv_qr.hpp"

#include <gtest/gtest.h>

#include <boost/json.hpp>
#include <fstream>

namespace onboarding::emv_qr {
namespace {

void expect_fields(const Fields& fields, const boost::json::object& expected) {
  ASSERT_EQ(fields.size(), expected.size());
  for (const auto& [tag, value] : expected) {
    const std::string& found = fields.at(std::stoi(tag));
    if (value.is_object()) {
      expect_fields(split(found).value(), value.as_object());
    } else {
      EXPECT_EQ(found, std::string_view(value.as_string()));
    }
  }
}

TEST(EmvQr, AgreesWithEveryVector) {
  std::ifstream file(HOLDFAST_SOURCE_DIR "/tests/onboarding/data/qr-vectors.jsonl");
  int count = 0;
  for (std::string text; std::getline(file, text); ++count) {
    const boost::json::value line = boost::json::parse(text);
    SCOPED_TRACE(line.at("name"));
    const std::string_view payload = line.at("payload").as_string();
    const auto fields = decode(payload);
    ASSERT_EQ(fields.has_value(), line.at("valid").as_bool());
    if (!fields) continue;
    boost::json::object expected = line.at("fields").as_object();
    expected.erase("00");
    expected.erase("63");
    expect_fields(*fields, expected);
    // Only its tags are out of order.
    if (line.at("name") == "spec-example") continue;
    EXPECT_EQ(encode(*fields).value(), payload);
  }
  EXPECT_EQ(count, 9);
}

TEST(EmvQr, RefusesWhatDoesNotFitOrComesTwice) {
  EXPECT_EQ(encode({{59, std::string(100, 'A')}}).error().field, "tag 59");
  Fields many;
  for (int tag = 80; tag < 85; ++tag) many[tag] = std::string(99, 'A');
  EXPECT_EQ(encode(many).error().code, base::ErrorCode::limit_exceeded);
  EXPECT_EQ(split("5401154019").error().field, "tag 54");
  EXPECT_EQ(split("5902\xC3\xA7").error().field, "tag 59");
  EXPECT_FALSE(decode("000201"));
}

}  // namespace
}  // namespace onboarding::emv_qr
