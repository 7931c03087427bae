#include <gmock/gmock.h>

#include "tests/base/temp_folder.hpp"
#include "tests/switch/link_text.hpp"

namespace switching {
namespace {

using namespace std::chrono_literals;
using issuing::Reason;
using test::listening;
using test::parse_links;
using testing::HasSubstr;

std::string problem(const std::string& toml, const std::filesystem::path& folder = {}) {
  try {
    parse_links(toml, folder);
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(LinkSettings, ASecretMayNotLieWhereSomethingStoredIsRead) {
  const auto with_cvv2 = [](const std::string& place) {
    return problem(listening("profile = { cvv2 = '" + place + "' }"));
  };
  for (const char* place : {"63", "63[9-11]", "63[7-]"}) {
    EXPECT_EQ(
        with_cvv2(place),
        "link processor: cvv2 is secret, but shares its place with trace_id, which is stored");
  }
  EXPECT_NE(with_cvv2("43[1-3]"), "");
  EXPECT_EQ(with_cvv2("63[10-12]"), "");
  EXPECT_EQ(with_cvv2("55.9F60"), "");
}

TEST(LinkSettings, ALinkNeedsOnlyItsNameAndAddress) {
  const LinkSettings link = parse_links(listening()).at(0);
  EXPECT_EQ(link.direction, Direction::listen);
  EXPECT_EQ(link.profile.dialect->name, "iso87-ascii");
  EXPECT_EQ(link.deadline, 4s);
  EXPECT_GT(link.limits.in_flight_per_connection, 1'024U);
  EXPECT_FALSE(link.profile.session.require_sign_on);
  EXPECT_EQ(problem(listening("dialect = 'iso87-ascii'\nframing = 'binary2'\npin_key = 'zone'")),
            "");
}

TEST(LinkSettings, ATerminalLinkHasItsOwnDefaults) {
  const LinkSettings link = parse_links(listening("terminals = {}")).at(0);
  EXPECT_EQ(link.profile.dialect->name, "iso87-binary");
  EXPECT_EQ(link.framing.header, iso8583::FrameHeader::tpdu);
  EXPECT_EQ(link.limits.connections_per_address, 65'536U);
}

TEST(LinkSettings, NamesEachMistakeInARole) {
  const std::string issuer = "[link.issuer]\ninstitution = 'a'\nacquirer_id = '1'\n";
  for (const auto& [settings, cause] : std::vector<std::pair<std::string, std::string>>{
           {"terminals = {}\npin_key = 'zone'", "each terminal has its own keys"},
           {"terminals = {}\ndialect = 'iso93-ascii'", "1987"},
           {"terminals = {}\nprofile = { processor_id = '48' }", "may not have processor_id"},
           {"terminals = {}\n" + issuer, "cannot be given together with terminals"},
           {issuer + "prefixes = ['4x']", "1 to 11 digits"},
           {"issuer = { institution = 'a' }", "acquirer_id is required"},
           {"payer = {}", "institution is required"}}) {
    EXPECT_THAT(problem(listening(settings)), HasSubstr(cause));
  }
}

TEST(LinkSettings, BuiltInProfilesPassTheChecksOfAUsersFile) {
  for (const base::EmbeddedFile& file : builtin_profiles()) {
    const std::string dialect = file.name == "iso93.toml" ? "iso93-ascii" : "iso87-binary";
    const std::string settings =
        "dialect = '" + dialect + "'\nprofile = '" + std::string(file.name);
    EXPECT_EQ(problem(listening(settings + "'"), HOLDFAST_SOURCE_DIR "/config/profiles"), "");
  }
}

TEST(LinkSettings, TheLinkOverridesItsProfileFileWhichOverridesTheDefault) {
  const base::TempFolder folder;
  folder.write("visa.toml",
               "[response_codes]\nverified = '85'\ncard_frozen = '57'\ncard_lost = '04'");
  const auto links = parse_links(listening(R"(response_codes = { card_lost = "05" }
[link.profile]
extends = "visa.toml"
response_codes.card_frozen = "78")"),
                                 folder.path());
  const ResponseCodes& codes = links.at(0).profile.response_codes;
  EXPECT_EQ(codes.of(Reason::insufficient_funds), "51");
  EXPECT_EQ(codes.of(Reason::verified), "85");
  EXPECT_EQ(codes.of(Reason::card_frozen), "78");
  EXPECT_EQ(codes.of(Reason::card_lost), "05");

  folder.write("typo.toml", "\ntrace = '63'");
  EXPECT_THAT(problem(listening("profile = 'typo.toml'"), folder.path()),
              HasSubstr("typo.toml:2: trace is not a known setting"));
}

TEST(LinkSettings, ADialectMayLackFieldsThatTheDefaultProfileNames) {
  const base::TempFolder folder;
  folder.write("small.toml", "extends = 'iso87-ascii'\n[fields]\n63 = false\n47 = false");
  EXPECT_TRUE(parse_links(listening("dialect = 'small.toml'"), folder.path())
                  .at(0)
                  .profile.trace_id.empty());
}

TEST(LinkSettings, NamesEachMistake) {
  const std::pair<std::string, std::string> rows[] = {
      {"[[link]]\nname = 'a'\nlisen = '127.0.0.1:1'", ":3: link.lisen is not a known setting"},
      {"[[link]]\nname = 'a'", ":1: link.listen or connect is required"},
      {"[[link]]\nlisten = '127.0.0.1:1'", "link.name is required"},
      {"[[link]]\nname = 'a'\nconnect = '127.0.0.1:0'", "link.connect needs a port"},
      {listening("", "My Link"), ":2: link.name must be"},
      {listening("connect = '127.0.0.1:1'"), ":4: link.connect cannot be given together"},
      {listening("dialect = 'iso87'"), "the built-in dialects are"},
      {listening("framing = 'binary3'"), ":4: link.framing is not valid"},
      {listening("deadline = 4"), ":4: link.deadline must be a time"},
      {listening("allow = []"), "link.allow is empty"},
      {listening("allow = ['10.0.0.0/33']"), "link.allow is not valid"},
      {listening("tls.ca = 'ca.pem'"), "link.tls.certificate is required"},
      {listening("limits.in_flight = 0"), "link.limits.in_flight must be"},
      {listening("reconnect_min = '5s'\nreconnect_max = '1s'"), "may not be less"},
      {listening("response_codes.no_money = '51'"), "no_money is not a known setting"},
      {listening("response_codes.card_lost = '00'"), "card_lost is a decline"},
      {listening("response_codes.card_lost = '85'"), "card_lost is a decline"},
      {listening("response_codes.approved = '05'"), "approved is an approval"},
      {listening("response_codes.reversed = '05'"), "reversed has taken effect"},
      {listening("response_codes.card_lost = '208'"), "card_lost does not fit"},
      {listening("profile.approval_codes = ['51']"), "insufficient_funds is a decline"},
      {listening("profile.reply_fields = [2, 35]"), "may not include field 35"},
      {listening("profile.trace_id = '2[1-9]'"), "may not come from card data"},
      {listening("profile.processor_id = '48.7'"), "link.profile.processor_id is not valid"},
      {listening("profile.flags.increment.field = '60'"), "increment.values is required"},
      {listening("profile = { session.send_echo = true, network_codes.echo = [] }"),
       "its network code"},
  };
  for (const auto& [toml, expected] : rows) EXPECT_THAT(problem(toml), HasSubstr(expected)) << toml;
  EXPECT_EQ(problem(listening("response_codes.original_not_found = '25'")), "");
}

}  // namespace
}  // namespace switching
