#include <gmock/gmock.h>

#include "base/file.hpp"
#include "tests/clearing/reading.hpp"

namespace clearing::tests::csv {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

std::string sample(const std::string& name) {
  return base::read_file(HOLDFAST_SOURCE_DIR "/config/samples/" + name, 1U << 20U).value();
}

std::vector<std::int64_t> we_pay(const Reading& read) {
  std::vector<std::int64_t> amounts;
  amounts.reserve(read.items.size());
  for (const Item& item : read.items)
    amounts.push_back(item.facts.sign() * item.facts.billing.minor_units);
  return amounts;
}

std::string as_utf16(std::string_view ascii) {
  std::string wide = "\xFF\xFE";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

TEST(ProcessorCsv, PitfallAnAmountPassesThroughAFloat) {
  const Reading read(sample("clearing.csv"));
  ASSERT_EQ(read.error, "");
  EXPECT_THAT(we_pay(read), ElementsAre(150000, 20000, -16020, 1500));
}

TEST(ProcessorCsv, PlainNamesNeedNoMapping) {
  const Reading read(sample("clearing.csv"));
  EXPECT_THAT(read.warnings, IsEmpty());
  EXPECT_EQ(read.headers.at(0).id, "DAY-0073");
  EXPECT_TRUE(read.headers.at(0).is_dated);
  EXPECT_TRUE(read.trailers.at(0).has_totals);
  EXPECT_THAT(read.cards, ElementsAre("4000000000000010", "P-0002", "4000000000000010", ""));
  EXPECT_EQ(read.facts(0).settlement, (base::Money{2347, base::Currency::usd}));
  EXPECT_EQ(read.facts(0).purchased, base::Date(2026y / 3 / 14) + 10h + 15min + 18s);
  EXPECT_EQ(read.facts(0).settlement_date, base::Date(2026y / 3 / 15));
  EXPECT_EQ(read.facts(1).interchange, -50);
  EXPECT_EQ(read.sale(2).entry_mode, issuing::EntryMode::contactless);
  EXPECT_EQ(read.sale(2).merchant_country, base::Country::mz);
}

TEST(ProcessorCsv, TheSampleMappingReadsItsFileAndNoCutOfIt) {
  const ReadOptions options{.mapping = sample("clearing-mapping.toml")};
  const std::string whole = sample("clearing-processor.csv");
  const Reading read(whole, options);
  ASSERT_EQ(read.error, "");
  EXPECT_THAT(we_pay(read), ElementsAre(150000, 20000, -16020, 16020));
  // The last two bytes are the count, which may be left out, and a line end.
  for (std::size_t size = 0; size + 2 < whole.size(); size += 3) {
    ASSERT_NE(Reading(whole.substr(0, size), options).error, "") << size;
  }
}

TEST(ProcessorCsv, HowItWasSavedDoesNotChangeItsContent) {
  const Reading clean(
      "type,pan,amount,currency,date,approval_code\n"
      "purchase,4000000000000010,1500.00,MZN,2026-03-14 16:05:00,048213\n");
  const Reading saved(
      as_utf16("Report\r\n\r\nAmount;Type;PAN;Currency;Date;Approval code\r\n"
               "1.500,0;Purchase;4000 0000 0000 0010;943;3/14/2026 4:05 PM;48213\r\n;;\r\n"));
  ASSERT_EQ(clean.items.size(), 1U);
  EXPECT_EQ(saved.transcript, clean.transcript) << saved.error;
  const std::string row = "type,processor_id,amount,currency,merchant_name\ncash,P-1,1,USD,";
  EXPECT_EQ(Reading(row + "CAFE\u0301\u00A0SOL").transcript, Reading(row + "CAFÉ SOL").transcript);
}

TEST(ProcessorCsv, ALongFileKeepsItsQuotedLinesAndItsLineNumbers) {
  constexpr std::size_t rows = 1500;
  std::string text = "A title\r\ntype,processor_id,amount,currency,note\r\n";
  for (std::size_t row = 0; row < rows; ++row) {
    text += "purchase,P-1,1.00,MZN,\"\r\n" + std::string(200, 'x') + "\r\n\"\"\"\r\n";
  }
  text += "purchase,P-1,one,MZN,\r\n";
  for (const std::string& bytes : {text, as_utf16(text)}) {
    const Reading read(bytes, {}, 4099);
    EXPECT_EQ(read.items.size(), rows);
    EXPECT_THAT(read.warnings, ElementsAre("line 2: these columns are not read: note"));
    EXPECT_THAT(read.error, StartsWith(fmt::format("line {}, column amount: ", 2 + 3 * rows + 1)));
  }
  EXPECT_THAT(Reading("type,amount,currency\n" + std::string(600'000, 'x')).error,
              StartsWith("line 2: the line is longer"));
}

TEST(ProcessorCsv, WhatCouldBeMisreadIsRefused) {
  const auto error = [](const std::string& rows) {
    return Reading("type,pan,amount,currency,arn,date\n" + rows).error;
  };
  EXPECT_THAT(error("purchase,4000000000000010,-5.00,MZN,,"), HasSubstr("contradicts"));
  EXPECT_THAT(error("sale,4000000000000010,5.00,MZN,,"), StartsWith("line 2, column type"));
  EXPECT_THAT(error("purchase,4000000000000011,5.00,MZN,,"),
              AllOf(StartsWith("line 2, column pan"), Not(HasSubstr("4000"))));
  EXPECT_THAT(error("purchase,4000000000000010,5.00,MZN,7.12346E+22,"), HasSubstr("spreadsheet"));
  EXPECT_THAT(error("purchase,4000000000000010,5.00,MZN,4000000000000010,"),
              HasSubstr("card number"));
  EXPECT_THAT(error("purchase,4000000000000010,5.00,MZN,,01/02/2026"), HasSubstr("date_order"));
  EXPECT_THAT(error("fee,,5.00,MZN,,\ntotal,,6.00,,,"),
              AllOf(HasSubstr("6.00"), HasSubstr("5.00")));
  EXPECT_THAT(error("fee,,5.00,MZN,,\ntotal,,5.00,,,\nfee,,5.00,MZN,,"), HasSubstr("follows"));
  EXPECT_THAT(Reading("pan,amount,currency\n4000000000000010,5.00,MZN").error,
              HasSubstr("column type"));
}

TEST(ProcessorCsv, SignsMinorUnitsAndIdsComeFromTheOptions) {
  const Reading read("processor_id,amount\nP-1,250\nP-1,-100\n",
                     {.mapping = "debits = 'positive'\nunits = 'minor'\ncurrency = 'usd'",
                      .file_id = "77",
                      .date = 2026y / 3 / 15});
  EXPECT_THAT(we_pay(read), ElementsAre(250, -100)) << read.error;
  EXPECT_EQ(read.facts(1).operation, issuing::Operation::refund);
  EXPECT_EQ(read.headers.at(0).id, "77");
  EXPECT_TRUE(read.headers.at(0).is_dated);
  EXPECT_FALSE(read.trailers.at(0).has_totals);
  EXPECT_EQ(Reading("file_id,type,amount,currency\nA,fee,1,USD\nB,fee,1,USD").headers.size(), 2U);
}

TEST(ProcessorCsv, ABadMappingNamesItsLine) {
  const auto error = [](std::string_view toml) {
    return check_mapping(toml, "m.toml").error().text();
  };
  EXPECT_THAT(error("[columns]\namuont = 'Valor'"),
              AllOf(StartsWith("m.toml:2"), HasSubstr("amuont")));
  EXPECT_THAT(error("[columns]\namount = 'A'\ndate = 'a'"), HasSubstr("another column"));
  EXPECT_THAT(error("[types]\ncash = 'X'\nrefund = 'x'"), HasSubstr("already used"));
  EXPECT_THAT(error("debits = 'left'"), HasSubstr("positive or negative"));
}

}  // namespace
}  // namespace clearing::tests::csv
