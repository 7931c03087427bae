#include "base/amount.hpp"

#include <gmock/gmock.h>

#include "base/money.hpp"

namespace base {
namespace {

using testing::HasSubstr;

constexpr Currency mzn = Currency::mzn;
constexpr auto jpy = static_cast<Currency>(392);
constexpr auto kwd = static_cast<Currency>(414);

std::string cause(const AmountReader& reader, std::string_view text) {
  const auto units = reader.read(text, mzn);
  return units ? "none" : units.error().message;
}

TEST(Amount, IsReadExactlyInEveryCommonSpelling) {
  for (const char* text : {"1234.56", "1234,56", "1.234,56", "1,234.56", "1 234,56",
                           "1\u00A0234,56", "1\u202F234.56", "1'234.56", "1’234.56", "+1234.5600",
                           "001234,56", " 1.234,56 MT", "mzn1234.56", "1234,56\u00A0MTn"}) {
    EXPECT_EQ(AmountReader().read(text, mzn), 123456) << text;
  }
  for (const char* text : {"-0,5", "\u22120.50", "(0.5)", "0,50-", "-.5", "-MT 0,5", "MT -0,5",
                           "(0,50 MT)", "MT (0,50)", "0,50- MT", "- 0.500"}) {
    EXPECT_EQ(AmountReader().read(text, mzn), -50) << text;
  }
}

TEST(Amount, FollowsTheCurrency) {
  const AmountReader reader;
  EXPECT_EQ(reader.read("1.234.567", mzn), 123456700);
  EXPECT_EQ(reader.read("1 234", mzn), 123400);
  EXPECT_EQ(reader.read("¥1,234.00", jpy), 1234);
  EXPECT_FALSE(reader.read("1.5", jpy));
  EXPECT_EQ(reader.read("0,125", kwd), 125);
  EXPECT_EQ(reader.read("€.29", Currency::eur), 29);
  EXPECT_EQ(reader.read("9999999999999.99", mzn), max_amount);
  EXPECT_FALSE(reader.read("1", Currency::none));
}

TEST(Amount, RefusalsNameTheCause) {
  for (const auto& [text, expected] : {std::pair{" ", "missing"},
                                       {"#N/A", "not a number"},
                                       {"1-2", "not a number"},
                                       {"1\n234", "not a number"},
                                       {"1,5E+3", "scientific"},
                                       {"1234.567", "2 decimals"},
                                       {"0.30000000000000004", "2 decimals"},
                                       {"10000000000000", "limit"},
                                       {"-99999999999999999999999", "limit"},
                                       {"12 34", "groups"},
                                       {"1.23.456", "groups"},
                                       {"1234.567,00", "groups"},
                                       {"1 234.567,00", "groups"},
                                       {"1,234,56", "groups"},
                                       {"$5", "symbol of MZN"},
                                       {"5 USD", "symbol of MZN"},
                                       {"MT.50", "symbol of MZN"},
                                       {"--5", "one sign"},
                                       {"(-5)", "one sign"},
                                       {"(5", "parenthesis"},
                                       {"1.234", "ambiguous"},
                                       {"1,000", "ambiguous"}}) {
    EXPECT_THAT(cause(AmountReader(), text), HasSubstr(expected)) << text;
  }
}

TEST(Amount, TheFileSettlesAnAmbiguousMark) {
  for (const char* witness : {"7,5", "1.000.000", "1 000,000 MT"}) {
    AmountReader reader;
    for (const char* silent : {"1.234", "12", "1 000", "1.2.3", ""}) reader.learn(silent);
    EXPECT_THAT(cause(reader, "1.230"), HasSubstr("state the decimal mark"));
    reader.learn(witness);
    EXPECT_EQ(reader.read("1.230", mzn), 123000) << witness;
    EXPECT_EQ(reader.read("1,230", mzn), 123) << witness;
    reader.learn("7.5");
    EXPECT_THAT(cause(reader, "1.230"), HasSubstr("both decimal marks"));
    EXPECT_EQ(reader.read("7.5", mzn), 750);
  }
}

TEST(Amount, AStatedMarkBindsEveryAmount) {
  AmountReader reader(DecimalMark::point);
  reader.learn("7,5");
  EXPECT_EQ(reader.read("1,230", mzn), 123000);
  EXPECT_EQ(reader.read("1.230", mzn), 123);
  EXPECT_THAT(cause(reader, "7,5"), HasSubstr("stated decimal point"));
}

}  // namespace
}  // namespace base
