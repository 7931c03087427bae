#include <gtest/gtest.h>

#include "base/text.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/switch/translator.hpp"

namespace switching {
namespace {

using namespace test;
using base::Currency;
using base::Money;
using issuing::Amendment;
using issuing::EntryMode;
using issuing::Kind;
using issuing::MessageName;
using issuing::Operation;
using issuing::PartialAmounts;
using issuing::Reason;

Fields sale_of_100(const Fields& changes = {}) {
  return with(purchase("4111111111111111", 10'000, 123), changes);
}
Fields sale93_of_100(const Fields& changes = {}) {
  return with(purchase_1993("4111111111111111", 10'000, 123), changes);
}
Fields reversal(const Fields& changes = {}) {
  return with(follow_up("0420", sale_of_100(), 124), changes);
}
std::string bytes(std::string_view hex) { return base::from_hex(hex).value_or(""); }
std::string pan_of(const CardData& card) { return card.pan ? std::string(card.pan->reveal()) : ""; }

TEST(Inbound, TellsEachMtiInBothEditions) {
  using enum MessageKind;
  const std::pair<std::string, MessageKind> rows[] = {{"100", authorization},
                                                      {"101", authorization},
                                                      {"120", authorization_advice},
                                                      {"200", financial},
                                                      {"221", financial_advice},
                                                      {"400", reversal},
                                                      {"421", reversal_advice},
                                                      {"500", totals},
                                                      {"520", totals},
                                                      {"800", network},
                                                      {"804", network},
                                                      {"820", network},
                                                      {"110", response},
                                                      {"430", response},
                                                      {"814", response},
                                                      {"300", other},
                                                      {"422", other},
                                                      {"644", other}};
  for (const auto& [digits, kind] : rows) {
    EXPECT_EQ(kind_of("0" + digits, iso8583::Edition::iso1987), kind) << digits;
    EXPECT_EQ(kind_of("1" + digits, iso8583::Edition::iso1993), kind) << digits;
  }
  EXPECT_EQ(kind_of("1100", iso8583::Edition::iso1987), other);
}

TEST(Inbound, ReadsAPurchaseInEveryDialect) {
  for (const std::string dialect : {"iso87-ascii", "iso87-binary", "iso87-ebcdic", "iso93-ascii"}) {
    Translator link("dialect = '" + dialect + "'");
    const bool newer = link.profile.is_1993();
    const issuing::Message& message = link.meaning(newer ? sale93_of_100() : sale_of_100());
    EXPECT_EQ(pan_of(link.card), "4111111111111111");
    EXPECT_EQ(link.request.last_digits.view(), "1111");
    EXPECT_EQ(link.request.expiry, 3512);
    EXPECT_EQ(message.name, (MessageName{newer ? 314'121'500U : 314'101'500U, 123'456, 123,
                                         Kind::authorization}));
    EXPECT_EQ(message.amount, (Money{10'000, Currency::mzn}));
    EXPECT_EQ(message.operation, Operation::purchase);
    EXPECT_EQ(message.entry_mode, newer ? EntryMode::chip : EntryMode::manual);
    EXPECT_EQ(message.merchant_category, 5411);
    EXPECT_EQ(message.terminal.view(), "TERM0001");
    EXPECT_EQ(message.reference.view(), "000000000123");
    EXPECT_EQ(message.merchant_id.view(), "MERCHANT0000001");
    EXPECT_EQ(message.merchant_name.view(), "MERCADO CENTRAL          MAPUTO       MZ");
    EXPECT_EQ(message.amendment, Amendment::usual);
    EXPECT_FALSE(message.original || message.takes_partial_approval || message.preauthorization ||
                 link.request.checks != issuing::Checks{});
  }
}

TEST(Inbound, FindsTheCardAndItsExpiryInATrack) {
  Translator link;
  link.meaning(sale_of_100({{2, ""}, {14, ""}, {35, "5500000000000004=29122010000123"}}));
  EXPECT_EQ(pan_of(link.card), "5500000000000004");
  EXPECT_EQ(link.request.expiry, 2912);
  link.meaning(sale_of_100({{14, ""}, {45, "B4111111111111111^DOE/J^3001201"}}));
  EXPECT_EQ(link.request.expiry, 3001);
  link.meaning(sale_of_100({{14, ""}}));
  EXPECT_EQ(link.request.expiry, 0);
}

TEST(Inbound, AProfilePutsTheCardTheTraceIdAndTheFlagsInSubfields) {
  const base::TempFolder folder;
  folder.write("d.toml", "extends = 'iso87-ascii'\n[fields]\n48 = { layout = 'tlv' }");
  Translator link(R"(dialect = "d.toml"
[link.profile]
processor_id = "48.10"
trace_id = "48.63"
repeats_known_by = "local_time"
flags.partial_approval = { field = "48.61[1]", values = ["1"] }
processing_codes.cash = ["12"])",
                  folder.path());
  const issuing::Message& message =
      link.meaning(sale_of_100({{3, "120000"}, {48, "1007CARD-776105100006305T1234"}}));
  EXPECT_EQ(link.card.processor_id.view(), "CARD-77");
  EXPECT_EQ(pan_of(link.card), "");
  EXPECT_EQ(message.trace_id.view(), "T1234");
  EXPECT_EQ(message.repeat_stamp, 314'121'500U);
  EXPECT_EQ(message.operation, Operation::cash);
  EXPECT_TRUE(message.takes_partial_approval);
  EXPECT_EQ(link.bad_field(sale_of_100()), 48);
}

TEST(Inbound, TheTraceIdNeedsItsFirstPart) {
  Translator link;
  EXPECT_EQ(link.meaning(sale_of_100({{63, "MCC0123456789"}, {15, "0315"}})).trace_id.view(),
            "MCC0123450315");
  EXPECT_EQ(link.meaning(sale_of_100({{15, "0315"}})).trace_id.view(), "");
  EXPECT_EQ(link.meaning(sale_of_100({{63, "000000000"}, {15, "0315"}})).trace_id.view(), "");
  EXPECT_EQ(link.meaning(sale_of_100({{37, "000000000000"}})).reference.view(), "");
}

TEST(Inbound, ReadsOperationsAndFlags) {
  Translator link;
  const std::pair<std::string, Operation> rows[] = {{"01", Operation::cash},
                                                    {"09", Operation::cashback},
                                                    {"20", Operation::refund},
                                                    {"26", Operation::deposit},
                                                    {"30", Operation::balance_inquiry},
                                                    {"40", Operation::unknown},
                                                    {"31", Operation::balance_inquiry}};
  for (const auto& [code, operation] : rows) {
    EXPECT_EQ(link.meaning(sale_of_100({{3, code + "1000"}})).operation, operation) << code;
  }
  EXPECT_TRUE(link.meaning(sale_of_100({{25, "06"}})).preauthorization);
  EXPECT_EQ(link.meaning(sale_of_100({{25, "59"}})).entry_mode, EntryMode::ecommerce);
  EXPECT_TRUE(link.meaning(sale_of_100({{47, "PARTIAL"}})).takes_partial_approval);
  EXPECT_FALSE(link.meaning(sale_of_100({{47, "PARTIALLY"}})).takes_partial_approval);
  EXPECT_EQ(link.meaning(sale_of_100({{47, "INCREMENT"}})).amendment, Amendment::increment);
}

TEST(Inbound, ReadsFunctionCodes) {
  Translator link("dialect = 'iso93-ascii'");
  EXPECT_TRUE(link.meaning(sale93_of_100({{24, "101"}})).preauthorization);
  EXPECT_EQ(link.meaning(sale93_of_100({{24, "102"}})).amendment, Amendment::replacement);
  EXPECT_EQ(link.meaning(sale93_of_100({{24, "106"}})).amendment, Amendment::increment);
  EXPECT_EQ(link.meaning(sale93_of_100({{24, "108"}})).amount.minor_units, 0);
}

TEST(Inbound, ReadsBillingAndCashback) {
  Translator link;
  const issuing::Message& message = link.meaning(sale_of_100(
      {{6, amount_field(157)}, {51, "840"}, {54, "0099943C0000000000010040943D000000002000"}}));
  EXPECT_EQ(message.billing, (Money{157, Currency::usd}));
  EXPECT_EQ(message.cashback, 2'000);
}

TEST(Inbound, ReadsTheOriginalThatAMessageNames) {
  Translator link;
  const MessageName named{314'101'500, 123'456, 123, Kind::authorization};
  EXPECT_EQ(link.meaning(reversal()).original, named);
  EXPECT_EQ(link.meaning(follow_up("0421", sale_of_100({{0, "0101"}}), 124)).original, named);
  EXPECT_EQ(link.meaning(reversal({{90, "0200" + std::string(38, '0')}})).original,
            MessageName{.kind = Kind::financial});
  EXPECT_EQ(link.meaning(sale_of_100({{90, std::string(42, '0')}})).original, std::nullopt);

  Translator newer("dialect = 'iso93-ascii'");
  EXPECT_EQ(
      newer.meaning(sale93_of_100({{0, "1420"}, {56, "110100012326031410150006123456"}})).original,
      named);
}

TEST(Inbound, ReadsPartialReversals) {
  Translator link;
  const std::pair<std::string, PartialAmounts> rows[] = {
      {"000000003550000000003550C00000150D00000000", {.remaining = 3'550}},
      {"000000003550000000000000000000000056000000", {.remaining = 3'550, .remaining_billing = 56}},
      {"000000003550", {.remaining = 3'550}},
      {std::string(42, '0'), {}},
      {std::string(42, ' '), {}}};
  for (const auto& [field, partial] : rows) {
    EXPECT_EQ(link.meaning(reversal({{95, field}})).partial, partial) << field;
  }
  EXPECT_EQ(link.bad_field(reversal({{95, "0000000035.5"}})), 95);

  Translator newer("dialect = 'iso93-ascii'");
  const Fields part = sale93_of_100(
      {{0, "1420"}, {24, "401"}, {4, amount_field(6'450)}, {30, "000000010000000000010000"}});
  EXPECT_EQ(newer.meaning(part).partial, PartialAmounts{.reversed = 6'450});
  EXPECT_EQ(newer.meaning(part).amount.minor_units, 10'000);
  EXPECT_EQ(newer.meaning(with(part, {{24, "400"}})).partial, PartialAmounts{});
  EXPECT_EQ(newer.bad_field(with(part, {{4, amount_field(0)}})), 4);
}

TEST(Inbound, OnlyAnAdvicesResponseCodeCanSayDeclined) {
  Translator link;
  EXPECT_FALSE(link.meaning(sale_of_100({{0, "0120"}})).declined_by_network);
  EXPECT_FALSE(link.meaning(sale_of_100({{0, "0120"}, {39, "10"}})).declined_by_network);
  EXPECT_TRUE(link.meaning(sale_of_100({{0, "0120"}, {39, "91"}})).declined_by_network);
  EXPECT_TRUE(link.meaning(sale_of_100({{0, "0220"}, {39, "05"}})).declined_by_network);
  EXPECT_FALSE(link.meaning(reversal({{39, "68"}})).declined_by_network);
}

TEST(Inbound, SecurityDataIsNeverOverlooked) {
  Translator link;
  link.meaning(
      sale_of_100({{52, bytes("C008076CCF9845FA")}, {55, bytes("9F26083DAA2B9CFD0D8A87")}}));
  EXPECT_EQ(link.request.checks, (issuing::Checks{.pin = issuing::Check::not_checked,
                                                  .cryptogram = issuing::Check::not_checked}));
  link.meaning(sale_of_100({{55, bytes("9F270180")}}));
  EXPECT_FALSE(link.request.checks != issuing::Checks{});

  const Fields cut_short{{55, bytes("9F2701809F26083DAA")}};
  EXPECT_EQ(link.bad_field(sale_of_100(cut_short)), 55);
  EXPECT_EQ(link.bad_field(reversal(cut_short)), 0);
  EXPECT_EQ(link.bad_field(with(sale_of_100(cut_short), {{0, "0220"}})), 0);
}

TEST(Inbound, NamesTheFieldThatIsMissing) {
  Translator link;
  for (const int field : {2, 3, 4, 11, 49})
    EXPECT_EQ(link.bad_field(sale_of_100({{field, ""}})), field);
  EXPECT_EQ(link.bad_field(sale_of_100({{2, "4111"}})), 2);
  EXPECT_EQ(link.bad_field(sale_of_100({{0, "0120"}, {4, ""}})), 4);
  EXPECT_EQ(link.bad_field(sale_of_100({{3, "310000"}, {4, ""}, {49, ""}})), 0);
  EXPECT_EQ(link.bad_field(reversal({{3, ""}, {4, ""}, {49, ""}})), 0);
}

TEST(Inbound, AnswersOnlyWhatCanBeAddressed) {
  Translator link;
  const std::string whole = pack(*link.profile.dialect, sale_of_100());
  const auto outcome = [](const Inbound& inbound) {
    return std::pair(inbound.intent, inbound.refusal);
  };
  const std::pair malformed(Intent::refuse, Reason::format_error);
  const std::pair unsupported(Intent::refuse, Reason::unsupported_message);
  EXPECT_EQ(outcome(link.read_bytes(whole.substr(0, whole.size() - 1))), malformed);
  EXPECT_EQ(outcome(link.read_bytes(whole + "x")), malformed);
  EXPECT_EQ(outcome(link.read(sale_of_100({{0, "0300"}}))), unsupported);
  EXPECT_EQ(outcome(link.read(network_request("999", 1))), unsupported);
  EXPECT_EQ(link.read_bytes(whole.substr(0, 30)).intent, Intent::drop);
  EXPECT_EQ(link.read_bytes("01").intent, Intent::drop);
  EXPECT_EQ(link.read(sale_of_100({{11, ""}})).intent, Intent::drop);
  EXPECT_EQ(link.read(sale_of_100({{0, "0644"}})).intent, Intent::drop);
  EXPECT_EQ(link.read(sale_of_100({{0, "0110"}})).intent, Intent::response);
  EXPECT_EQ(link.read_bytes("0110" + whole.substr(4) + "x").intent, Intent::drop);
}

}  // namespace
}  // namespace switching
