#include "chain/run/settings.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "chain/run/fees.hpp"
#include "chain/run/maker_lane.hpp"
#include "tests/base/temp_folder.hpp"

namespace chain {
namespace {

constexpr std::string_view least_chain = R"([[chain]]
name = "base"
chain_id = 8453
rpc = "https://node.example/v2/s3cr3t-key"
token = "0x5fbdb2315678afecb367f032d93f642f64180aa3"
)";

base::Result<Settings> settings_in(std::string_view more) {
  const auto file =
      base::Section::parse(std::string(least_chain).append(more), "holdfast.toml").value();
  Settings settings = read_settings(file, "/data");
  return file.check().map([&] { return settings; });
}

std::string maker_at(std::string_view url) {
  return fmt::format("[[maker]]\nname = 'm'\nurl = '{}'\ntoken_file = 't'\ncosigner = '0x{:040}'\n",
                     url, 1);
}

TEST(ChainSettings, AreReadInTheirOwnUnits) {
  const Settings settings =
      settings_in("max_unfinal = 5\nmax_fee_gwei = 3\npadding_bps = { 5812 = 2000 }\n" +
                  maker_at("http://[::1]:9100/"))
          .value();
  const ChainSettings& read = settings.chains.at(0);
  EXPECT_EQ(read.policy.max_unfinal, 5'000'000);
  EXPECT_EQ(read.max_fee_wei, 3'000'000'000U);
  EXPECT_EQ(read.policy.padding_bps.at(5812), 2000);
  EXPECT_EQ(read.blueprint.delay_seconds, 45U * 86'400);
  EXPECT_EQ(format_address(read.blueprint.safe_singleton),
            "0x41675C099F32341bf84BFc5382aF534df5C7461a");
  EXPECT_EQ(format_address(read.blueprint.safe_factory),
            "0x4e1DCf7AD4e460CfD30791CCC4F9c8a4f820ec67");
  EXPECT_EQ(settings.makers.at(0).url, "http://[::1]:9100");
  EXPECT_EQ(settings.makers.at(0).token_file, "/data/t");
}

TEST(ChainSettings, AFaultNamesItsKeyAndNoSecret) {
  for (const auto& [more, fault] : std::vector<std::pair<std::string, std::string>>{
           {"finality = 'latest'", "finality must be finalized or safe"},
           {"owner = '0xF39Fd6e51aad88F6F4ce6aB8827279cffFb92266'", "wrong checksum"},
           {fmt::format("offramp = '0x{:040}'", 0), "offramp must not be the zero address"},
           {"padding_bps = { food = 1 }", "food is not a merchant category"},
           {"tip_wei = 100000000001", "tip_wei is more than max_fee_gwei"},
           {"second_node_from = 100", "second_node_from needs two or more URLs"},
           {"pol = '1s'", "pol is not a known setting"},
           {std::string(least_chain), "name is that of an earlier chain"},
           {"[[chain]]\nname = 'b'\nrpc = ['wss://node.example/s3cr3t-key']",
            "rpc must be an http"},
           {"[[chain]]\nname = 'b'", "chain_id is required"},
           {maker_at("http://maker.example"), "must be https"},
           {maker_at("https://maker.example/?s3cr3t-key"), "may have only a host"}}) {
    const auto read = settings_in(more);
    ASSERT_FALSE(read) << more;
    EXPECT_THAT(read.error().text(), testing::HasSubstr(fault));
    EXPECT_THAT(read.error().text(), testing::Not(testing::HasSubstr("s3cr3t")));
  }
}

TEST(ChainSettings, AMakersTokenIsOneLineHoweverItWasSaved) {
  const base::TempFolder folder;
  const auto load = [&](std::string_view text) {
    return load_maker({.token_file = folder.write("token", text)});
  };
  EXPECT_EQ(load("\xEF\xBB\xBFsome token\r\n\r\n").value().token, "some token");
  EXPECT_FALSE(load("one\ntwo"));
  EXPECT_FALSE(load("\n"));
}

TEST(Fees, AReplacementAddsATenthToBothOrIsNotMade) {
  const ChainSettings settings{.tip_wei = 0, .max_fee_wei = 1'000};
  EXPECT_EQ(market_fees(settings, 100), (Fees{200, 0}));
  EXPECT_EQ(market_fees(settings, INT64_MAX), (Fees{1'000, 0}));
  EXPECT_EQ(raised_fees(settings, 100, {200, 0}), (Fees{251, 1}));
  EXPECT_EQ(raised_fees(settings, 400, {200, 100}), (Fees{800, 126}));
  EXPECT_EQ(raised_fees(settings, 100, {900, 900}), (Fees{1'000, 1'000}));
  EXPECT_EQ(raised_fees(settings, 100, {910, 1}), std::nullopt);
}

}  // namespace
}  // namespace chain
