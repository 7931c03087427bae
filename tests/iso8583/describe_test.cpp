#include "iso8583/describe.hpp"

#include <gmock/gmock.h>

#include "tests/iso8583/support.hpp"

namespace iso8583 {
namespace {

using Shown = std::map<std::string, std::string>;

Shown shown(const Dialect& dialect, const Fields& fields, Masking masking = Masking::masked) {
  Shown values;
  for (const DisplayRow& row : describe(dialect, message_of("", fields), masking)) {
    values[row.path] = row.value;
  }
  return values;
}

TEST(Describe, NoVectorShowsItsCardNumberOrTrack) {
  for (const Sample& sample : read_samples("vectors.jsonl")) {
    const Dialect& dialect = builtin(sample.dialect);
    const std::string table = format_table(describe(dialect, decoded(dialect, sample.wire)));
    for (const auto& [field, value] : sample.fields) {
      if (field == 2 || field == 35 || field == 45) {
        EXPECT_THAT(table, testing::Not(testing::HasSubstr(value))) << sample.name;
      }
    }
  }
}

TEST(Describe, HidesSecretsAndPrivateFieldsEvenInAFileThatStandsAlone) {
  const Dialect alone = dialect_of("[fields]\n2 = 'LL n19'\n52 = 'b8'\n48 = 'LL t99'\n4 = 'n12'");
  const Fields fields{{2, "4111111111111111"}, {4, "000000000018"}, {48, "123"}, {52, "12345678"}};
  EXPECT_EQ(shown(alone, fields), (Shown{{"2", "411111******1111"},
                                         {"4", "000000000018"},
                                         {"48", "[hidden]"},
                                         {"52", "[hidden]"}}));
  EXPECT_EQ(shown(alone, fields, Masking::revealed), (Shown{{"2", "4111111111111111"},
                                                            {"4", "000000000018"},
                                                            {"48", "123"},
                                                            {"52", "3132333435363738"}}));
  for (const std::string_view name : builtin_dialect_names()) {
    for (const int field : {14, 35, 36, 45, 47, 48, 52, 53, 60, 62, 63, 96, 120, 126, 127}) {
      EXPECT_EQ(shown(builtin(std::string(name)), {{field, "123"}}).begin()->second, "[hidden]");
    }
  }
}

TEST(Describe, HidesSecretAndUnknownChipTagsAtAnyDepth) {
  const std::string chip =
      bytes("5A08378282246310005F 570141 560141 9F6B0141 990141 DF010141 7006570141 9C0100");
  EXPECT_EQ(shown(builtin("iso87-ascii"), {{55, chip}}), (Shown{{"55", "[see subfields]"},
                                                                {"55.5A", "378282*****0005"},
                                                                {"55.57", "[hidden]"},
                                                                {"55.56", "[hidden]"},
                                                                {"55.9F6B", "[hidden]"},
                                                                {"55.99", "[hidden]"},
                                                                {"55.DF01", "[hidden]"},
                                                                {"55.70", "[see subfields]"},
                                                                {"55.70.57", "[hidden]"},
                                                                {"55.70.9C", "00"}}));
}

TEST(Describe, ShowsOnlyTheSubfieldsThatTheDialectDescribes) {
  const Dialect dialect = ascii_with(R"(
    48 = { layout = "tlv", subfields = { 63 = { name = "Trace" }, 92 = { secret = true } } }
    35 = { layout = "positions", subfields = { 1 = "n4" } }
    63 = { secret = false })");
  EXPECT_EQ(shown(dialect, {{35, "4111"}, {48, "6302AB92031239901x"}, {63, "MCC"}}),
            (Shown{{"35", "[hidden]"},
                   {"48", "[see subfields]"},
                   {"48.63", "AB"},
                   {"48.92", "[hidden]"},
                   {"48.99", "[hidden]"},
                   {"63", "MCC"}}));
  EXPECT_EQ(shown(dialect, {{48, "63049203123"}}), (Shown{{"48", "[unreadable: truncated]"}}));
}

TEST(Describe, FreeTextIsMaskedAndCannotDriveATerminal) {
  EXPECT_EQ(shown(builtin("iso87-ascii"), {{43, "\x1B[2J\n"}, {104, "card 4111111111111111"}}),
            (Shown{{"43", "\uFFFD[2J\uFFFD"}, {"104", "card 411111******1111"}}));
}

}  // namespace
}  // namespace iso8583
