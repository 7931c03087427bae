#include "base/csv_writer.hpp"

#include <gtest/gtest.h>

namespace base {
namespace {

std::string written_as_text(std::string_view text) {
  return CsvWriter(CsvWriter::Style::comma).text(text).take().substr(3);
}

TEST(CsvWriter, KeepsTextFromBecomingAFormula) {
  EXPECT_EQ(written_as_text("=1+1"), "'=1+1");
  EXPECT_EQ(written_as_text("  -2"), "'  -2");
  EXPECT_EQ(written_as_text("+258"), "'+258");
  EXPECT_EQ(written_as_text("@A1"), "'@A1");
  EXPECT_EQ(written_as_text("\uFF1DA1"), "'\uFF1DA1");
  EXPECT_EQ(written_as_text("\t=A1\r\n"), "\uFFFD=A1\uFFFD\uFFFD");
  EXPECT_EQ(written_as_text("a;=A1,+2"), R"("a;'=A1,'+2")");
  EXPECT_EQ(written_as_text(R"(say "a-b")"), R"("say ""a-b""")");
}

TEST(CsvWriter, KeepsDigitsThatASpreadsheetWouldChange) {
  EXPECT_EQ(written_as_text("0742"), "'0742");
  EXPECT_EQ(written_as_text("123456789012"), "'123456789012");
  EXPECT_EQ(written_as_text("5411"), "5411");
}

TEST(CsvWriter, WritesAmountsAndTimesInEitherStyle) {
  const auto row = [](CsvWriter::Style style) {
    CsvWriter csv(style);
    csv.amount({-1250, Currency::mzn}).amount({}).time(Instant(std::chrono::seconds(86'461)));
    csv.end_row();
    return csv.take();
  };
  EXPECT_EQ(row(CsvWriter::Style::comma), "\uFEFF-12.50,,1970-01-02 00:01:01\r\n");
  EXPECT_EQ(row(CsvWriter::Style::semicolon), "\uFEFF-12,50;;1970-01-02 00:01:01\r\n");
}

}  // namespace
}  // namespace base
