#include <gtest/gtest.h>

#include <limits>

#include "base/country.hpp"
#include "base/money.hpp"
#include "base/pan.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "base/zone.hpp"

namespace base {
namespace {

using namespace std::chrono_literals;

TEST(Country, IsReadFromAnyOfItsCodes) {
  for (const char* code : {"MZ", "mz", "MOZ", "Moz", "508"}) {
    EXPECT_EQ(parse_country(code), Country::mz);
  }
  EXPECT_EQ(parse_country("4"), parse_country("AF"));
  for (const char* code : {"", "ZZ", "M", "M[", "@Z", "999", "MZN"})
    EXPECT_FALSE(parse_country(code));
  EXPECT_EQ(country_code(Country::za), "ZA");
  EXPECT_EQ(country_code(static_cast<Country>(999)), "999");
}

TEST(Zone, GivesTheDayThatItsClocksShow) {
  using namespace std::chrono;
  const Date day = 2026y / 3 / 14;
  const Zone maputo = find_zone("Africa/Maputo").value_or(Zone());  // Two hours ahead, all year.
  EXPECT_EQ(maputo.date_at(day + 22h - 1us), day);
  EXPECT_EQ(maputo.date_at(day + 22h), day + days(1));
  EXPECT_FALSE(find_zone("Africa/Nowhere"));
}

TEST(Currency, IsReadAsLettersOrDigits) {
  EXPECT_EQ(parse_currency("mzn"), Currency::mzn);
  EXPECT_EQ(parse_currency("943"), Currency::mzn);
  EXPECT_EQ(parse_currency("36"), parse_currency("AUD"));
  EXPECT_EQ(parse_currency("XYZ"), std::nullopt);
  EXPECT_EQ(parse_currency("000"), std::nullopt);
}

TEST(Money, IsShownWithItsCurrencysDecimals) {
  EXPECT_EQ(format_money({-5, Currency::mzn}), "MZN -0.05");
  EXPECT_EQ(format_money({1250, Currency{392}}), "JPY 1250");
  EXPECT_EQ(format_money({1250, Currency{414}}), "KWD 1.250");
  EXPECT_EQ(format_money({std::numeric_limits<std::int64_t>::min(), Currency::usd}),
            "USD -92233720368547758.08");
}

TEST(Money, ScalesWithOneRounding) {
  EXPECT_EQ(scale(294, 200, 10'000, Rounding::half_up), 6);
  EXPECT_EQ(scale(1, 1, 2, Rounding::half_up), 1);
  EXPECT_EQ(scale(1, 1, 3, Rounding::half_up), 0);
  EXPECT_EQ(scale(10, 1, 3, Rounding::up), 4);
  EXPECT_EQ(scale(11, 1, 3, Rounding::down), 3);
  EXPECT_EQ(scale(max_amount, max_amount, max_amount, Rounding::down), max_amount);
  EXPECT_EQ(scale(max_amount, max_amount, 1, Rounding::down), std::nullopt);
  EXPECT_EQ(scale(1, 1, 0, Rounding::down), std::nullopt);
}

TEST(Pan, FollowsLuhn) {
  EXPECT_TRUE(passes_luhn("79927398713"));
  EXPECT_FALSE(passes_luhn("79927398710"));
  EXPECT_EQ(luhn_check_digit("7992739871"), '3');
}

TEST(Pan, ShortNumbersShowLess) {
  EXPECT_EQ(mask_pan("4111111111111111"), "411111******1111");
  EXPECT_EQ(mask_pan("4222222222222"), "*********2222");
  EXPECT_EQ(mask_pan("12345678"), "********");
}

TEST(Pan, IsMaskedInsideText) {
  EXPECT_EQ(mask_pans_in("card 4111111111111111."), "card 411111******1111.");
  EXPECT_EQ(mask_pans_in("12 4111-1111-1111-1111 99"), "12 4111-11**-****-1111 99");
  EXPECT_EQ(mask_pans_in("reference 4111111111111112"), "reference 4111111111111112");
  EXPECT_EQ(mask_pans_in("0004111111111111111"), "000411*********1111");
  EXPECT_EQ(mask_pans_in("0000004222222222222"), "000000*********2222");
  EXPECT_EQ(mask_pans_in("0000000000000406.batches"),
            "0000000000000406.batches");  // It passes Luhn.
}

TEST(Text, PrintableTextHasNoControlCharacters) {
  EXPECT_EQ(printable("Caf\xC3\xA9"), "Café");
  EXPECT_EQ(printable("Caf\xE9"), "Café");
  EXPECT_EQ(printable("a\x1B[2J\n"), "a\uFFFD[2J\uFFFD");
  EXPECT_FALSE(is_utf8("\xC0\xAF"));
  EXPECT_FALSE(is_utf8("\xED\xA0\x80"));
}

TEST(Text, ConvertsLatin1) { EXPECT_EQ(latin1_to_utf8("Caf\xE9 \x80\xFF"), "Café \xC2\x80ÿ"); }

TEST(Text, IsCutBetweenCharacters) {
  constexpr std::string_view text = "aé€\U0001F600";
  constexpr std::size_t kept[] = {0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10, 10};
  for (std::size_t most = 0; most < std::size(kept); ++most) {
    EXPECT_EQ(cut_utf8(text, most), text.substr(0, kept[most])) << most;
  }
  EXPECT_EQ(cut_utf8("é", 1), "");
  EXPECT_EQ(cut_utf8("N\xBA\xBA", 2), "N\xBA");
}

TEST(Time, ReadsAndWritesRfc3339) {
  const Instant billennium{1'000'000'000s};
  EXPECT_EQ(format_instant(billennium), "2001-09-09T01:46:40.000000Z");
  EXPECT_EQ(parse_instant("2001-09-09T03:46:40.25+02:00"), billennium + 250ms);
  EXPECT_EQ(parse_instant("2001/9/9 1:46"), billennium - 40s);
  EXPECT_EQ(parse_instant("2001-02-30"), std::nullopt);
  EXPECT_EQ(parse_instant("09/09/2001"), std::nullopt);
}

}  // namespace
}  // namespace base
