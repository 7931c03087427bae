#include <gtest/gtest.h>

#include "iso8583/field_path.hpp"
#include "iso8583/tlv.hpp"
#include "tests/iso8583/support.hpp"

namespace iso8583 {
namespace {

using enum FaultKind;

Fault tlv_fault(FaultKind kind, std::size_t offset) { return {kind, Fault::end, offset}; }

TEST(Tlv, FindsTagsInsideTemplatesAndBetweenPadding) {
  const std::string data = bytes("00 9A03260314 0000 7106 9F1803010203 DF810100 9F278101 80 00");
  EXPECT_TRUE(check_tlv(data));
  EXPECT_EQ(find_tag(data, 0x9A), bytes("260314"));
  EXPECT_EQ(find_tag(data, 0x9F18), bytes("010203"));
  EXPECT_EQ(find_tag(data, 0xDF8101), "");
  EXPECT_EQ(find_tag(data, 0x9F27), bytes("80"));
  EXPECT_EQ(find_tag(data, 0x9F26), std::nullopt);
}

TEST(Tlv, AFaultHasTheOffsetOfItsElement) {
  EXPECT_EQ(fault_of(check_tlv(bytes("9C0100 9F"))), tlv_fault(truncated, 3));
  EXPECT_EQ(fault_of(check_tlv(bytes("9C"))), tlv_fault(truncated, 0));
  EXPECT_EQ(fault_of(check_tlv(bytes("9C8201"))), tlv_fault(truncated, 0));
  EXPECT_EQ(fault_of(check_tlv(bytes("9C84FFFFFFFF00"))), tlv_fault(truncated, 0));
  EXPECT_EQ(fault_of(check_tlv(bytes("9C80"))), tlv_fault(bad_length_prefix, 0));
  EXPECT_EQ(fault_of(check_tlv(bytes("DF8181810100"))), tlv_fault(bad_tag, 0));
  EXPECT_EQ(fault_of(check_tlv(bytes("9C0100 7103 860200 9C0100"))), tlv_fault(truncated, 5));
}

TEST(Tlv, NestingHasALimit) {
  std::string data = bytes("9C0100");
  for (std::size_t depth = 1; depth <= max_tlv_depth + 1; ++depth) {
    EXPECT_TRUE(check_tlv(data)) << depth;
    data.insert(0, bytes("70") + static_cast<char>(data.size()));
  }
  EXPECT_EQ(fault_of(check_tlv(data)), tlv_fault(too_deep, 2 * (max_tlv_depth + 1)));
}

TEST(Tlv, WritesTheShortestLength) {
  for (const auto& [size, head] : std::map<std::size_t, std::string>{
           {0, "9F1000"}, {127, "9F107F"}, {128, "9F108180"}, {256, "9F10820100"}}) {
    std::string out;
    append_tlv(out, 0x9F10, std::string(size, 'a'));
    EXPECT_EQ(out, bytes(head) + std::string(size, 'a'));
  }
}

const Dialect& divided() {
  static const Dialect dialect = dialect_of(R"(
    extends = "iso87-binary"
    [fields]
    48 = { layout = "tlv", skip = 1, subfields.42 = { layout = "tlv" } }
    60 = { layout = "positions", subfields = { 1 = "n2", 2 = "LL t9", 3 = "b1" } }
    [fields.62]
    format = "LLL b255"
    layout = "bitmap"
    bitmap_bytes = 2
    subfields.1 = { format = "t1", encoding = "ebcdic-037" }
    subfields.2 = "n15"
    subfields.9 = { format = "LL n9", layout = "positions", subfields = { 1 = "n1", 2 = "n2" } })");
  return dialect;
}

std::optional<std::string> find(std::string_view path, const Message& message) {
  Scratch scratch;
  const auto value = FieldPath::parse(path, divided()).value().find(message, scratch);
  return value ? std::optional(std::string(*value)) : std::nullopt;
}

TEST(FieldPath, FindsEachKindOfSubfield) {
  const Message message = message_of("0100", {{48, "R420701032106303ABC6100"},
                                              {55, bytes("9F27018071049F180107")},
                                              {60, "0703abcFF"},
                                              {62, bytes("C080 E8 0123456789012345 03 789F")},
                                              {63, "MCC123456XYZ"}});
  const std::optional<std::string> absent;
  for (const auto& [path, value] : std::map<std::string, std::optional<std::string>>{
           {"63", "MCC123456XYZ"}, {"63[1-9]", "MCC123456"},
           {"63[4]", "1"},         {"63[10-]", "XYZ"},
           {"63[11-20]", "YZ"},    {"63[13]", absent},
           {"61", absent},         {"48[1]", "R"},
           {"48.63", "ABC"},       {"48.63[2-3]", "BC"},
           {"48.61", ""},          {"48.42.01", "210"},
           {"48.92", absent},      {"55.9f27", "\x80"},
           {"55.9F18", "\x07"},    {"55.71.9F18", "\x07"},
           {"55.71.9F27", absent}, {"60.1", "07"},
           {"60.2", "abc"},        {"60.3", "\xFF"},
           {"62.1", "Y"},          {"62.2", "123456789012345"},
           {"62.9.2", "89"}}) {
    EXPECT_EQ(find(path, message), value) << path;
  }
  for (const int field : message.fields()) EXPECT_TRUE(check_subfields(divided(), message, field));
  EXPECT_EQ(find("60.2", message_of("0100", {{60, "07"}})), absent);
}

TEST(FieldPath, RefusesWhatTheDialectCannotHave) {
  for (const char* path : {"",     "1",       "65",      "129",        "x",      "63.1",  "48.",
                           "48.6", "48.63.1", "55.9F",   "55.9F27.80", "60.4",   "62.3",  "63[",
                           "63[]", "63[0]",   "63[5-4]", "63[1-2",     "63[1]x", "63[-2]"}) {
    EXPECT_FALSE(FieldPath::parse(path, divided())) << path;
  }
}

TEST(Subfields, AValueThatDoesNotFitItsLayoutIsAFault) {
  for (const auto& [value, expected] :
       std::map<std::string, Fault>{{"R6303ABC61", {truncated, 48, 8}},
                                    {"R6304ABC", {truncated, 48, 1}},
                                    {"R63-1", {bad_length_prefix, 48, 1}},
                                    {"R610042040109", {truncated, 48, 5}},
                                    {"0X", {bad_character, 60, 0}},
                                    {"0700FF!", {trailing_bytes, 60, 6}},
                                    {bytes("80"), {truncated, 62, 0}},
                                    {bytes("8000"), {truncated, 62, 2}},
                                    {bytes("2000 00"), {undefined_field, 62, 2}},
                                    {bytes("8000 E8 00"), {trailing_bytes, 62, 3}}}) {
    const Message message = message_of("0100", {{expected.field, value}});
    EXPECT_EQ(fault_of(check_subfields(divided(), message, expected.field)), expected);
  }
  EXPECT_EQ(find("48.63", message_of("0100", {{48, "R6303ABC61"}})), "ABC");
  EXPECT_EQ(find("48.63", message_of("0100", {{48, "R61xx6303ABC"}})), std::nullopt);
}

}  // namespace
}  // namespace iso8583
