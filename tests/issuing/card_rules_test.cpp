#include <gmock/gmock.h>

#include <map>

#include "issuing/card_life.hpp"

namespace issuing {
namespace {

TEST(BinRanges, ANumberIsFoundAtBothEndsOfItsRange) {
  const std::vector<BinRange> ranges{{"50000010", "50000019"}, {"400000", "400001", 19}};
  const BinDirectory directory = BinDirectory().with({1}, ranges).value();
  for (const auto& [digits, is_inside] : {std::pair{"5000000999999999", false},
                                          {"5000001000000000", true},
                                          {"5000001999999999", true},
                                          {"5000002000000000", false},
                                          {"4000019999999999999", true},
                                          {"40000200", false}}) {
    const auto pan = base::Pan::parse(digits);
    if (!pan) FAIL();
    EXPECT_EQ(directory.admits({1}, true, bin_place_of(*pan)).has_value(), is_inside) << digits;
    EXPECT_EQ(directory.admits({2}, false, bin_place_of(*pan)).has_value(), !is_inside) << digits;
  }
  EXPECT_FALSE(directory.admits({1}, true, {40000000000, 16})) << "another length";
  const auto adds = [&](const BinRange& range) {
    return directory.with({2}, std::span(&range, 1)).has_value();
  };
  EXPECT_TRUE(adds({"400002", "50000009999"}));
  EXPECT_FALSE(adds({"400002", "50000010000"}));
  EXPECT_FALSE(adds({"300000", "600000"}));
  EXPECT_FALSE(adds({"600001", "600000"}));
}

TEST(BinRanges, EveryNumberIsAsLikelyAsAnyOther) {
  const std::vector<BinRange> ranges{{"40000000000", "40000000000", 13},
                                     {"05000000000", "05000000002", 13}};
  std::map<std::string, int> counts;
  for (int draw = 0; draw < 40'000; ++draw) ++counts[draw_card_number(ranges)];
  EXPECT_EQ(counts.size(), 40U);
  for (const auto& [number, count] : counts) {
    EXPECT_TRUE(number.size() == 13 && base::passes_luhn(number)) << number;
    EXPECT_NEAR(count, 1000, 250) << "eight standard deviations";
  }
}

TEST(CardLife, MonthsCarryIntoYearsAndStopAt2099) {
  EXPECT_EQ(months_after(3011, 1), 3012);
  EXPECT_EQ(months_after(3012, 1), 3101);
  EXPECT_EQ(months_after(3012, 36), 3312);
  EXPECT_EQ(months_after(9801, 36), 9912);
}

TEST(Provisioning, EachFactHasItsDecisionAndReason) {
  using Decision = ProvisioningDecision;
  using Edit = void (*)(ProvisioningPolicy&, ProvisioningFacts&);
  const std::vector<std::pair<const char*, Edit>> rows{
      {"approve", [](auto&, auto&) {}},
      {"approve", [](auto&, auto& facts) { facts.tokens = facts.attempts = 9; }},
      {"approve", [](auto&, auto& facts) { facts.assessment.device_score = 0; }},
      {"otp low_device_score", [](auto&, auto& facts) { facts.assessment.device_score = 2; }},
      {"decline low_account_score", [](auto&, auto& facts) { facts.assessment.account_score = 1; }},
      {"otp provider_asks_otp",
       [](auto&, auto& facts) { facts.assessment.recommendation = Decision::otp; }},
      {"decline provider_declines",
       [](auto&, auto& facts) { facts.assessment.recommendation = Decision::decline; }},
      {"otp program_asks_otp", [](auto& policy, auto&) { policy.always_otp = true; }},
      {"approve",
       [](auto& policy, auto& facts) {
         policy.always_otp = true;
         facts.assessment.entry = CardEntry::issuer_app;
         facts.details = CardDetails::right_without_cvv2;
       }},
      {"decline not_enabled", [](auto& policy, auto&) { policy.enabled = false; }},
      {"decline card_expired", [](auto&, auto& facts) { facts.is_expired = true; }},
      {"decline single_use_card", [](auto&, auto& facts) { facts.is_single_use = true; }},
      {"decline wrong_details", [](auto&, auto& facts) { facts.details = CardDetails::wrong; }},
      {"decline too_many_tokens",
       [](auto&, auto& facts) {
         facts.details = CardDetails::wrong;
         facts.tokens = 10;
       }},
  };
  for (const auto& [expected, edit] : rows) {
    ProvisioningPolicy policy;
    ProvisioningFacts facts{
        .assessment = {WalletProvider::google_pay, CardEntry::typed, Decision::approve, 3, 3},
        .details = CardDetails::right,
        .is_active = true};
    edit(policy, facts);
    const ProvisioningVerdict verdict = decide_provisioning(policy, facts);
    std::string words(name_of(verdict.decision));
    for (const ProvisioningReason reason : verdict.reasons) (words += ' ') += name_of(reason);
    EXPECT_EQ(words, expected);
  }
}

}  // namespace
}  // namespace issuing
