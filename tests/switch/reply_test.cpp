#include <gtest/gtest.h>

#include "switch/reconciliation.hpp"
#include "tests/switch/translator.hpp"

namespace switching {
namespace {

using namespace std::chrono_literals;
using namespace test;
using base::Currency;
using issuing::Reason;

Fields sale_of_60(const Fields& changes = {}) {
  return with(purchase("4111111111111111", 6'000, 123), changes);
}
Fields sale93_of_60(const Fields& changes = {}) {
  return with(purchase_1993("4111111111111111", 6'000, 123), changes);
}

TEST(Reply, EchoesTheStatedFieldsAndNoCardSecret) {
  const Fields request = sale_of_60({{0, "0101"},
                                     {6, amount_field(94)},
                                     {33, "7"},
                                     {35, "4111111111111111=3512201"},
                                     {36, "01"},
                                     {45, "B4111111111111111^DOE/J^3512201"},
                                     {48, "CVV2=123"},
                                     {51, "840"},
                                     {52, "PINBLOCK"},
                                     {55, "\x82\x02\x3C\x01"},
                                     {59, "ROUTE 9"},
                                     {63, "MCC012345"},
                                     {90, "0100" + std::string(38, '0')}});
  Fields expected{{0, "0110"}, {38, "A1B2C3"}, {39, "00"}};
  for (const int field : {2, 3, 4, 6, 7, 11, 12, 13, 32, 33, 37, 41, 42, 49, 51, 59}) {
    expected[field] = request.at(field);
  }
  Translator link;
  EXPECT_EQ(link.answer(request, {Reason::approved, "A1B2C3"}), expected);
  EXPECT_EQ(link.answer(request, {Reason::insufficient_funds}),
            with(expected, {{38, ""}, {39, "51"}}));
}

TEST(Reply, AReversalGetsItsOriginalDataBack) {
  const Fields request = with(follow_up("0421", sale_of_60(), 124), {{95, std::string(42, '0')}});
  const Fields reply = Translator().answer(request, {Reason::reversed});
  EXPECT_EQ(reply.at(0), "0430");
  EXPECT_EQ(reply.at(90), request.at(90));
  EXPECT_EQ(reply.at(95), request.at(95));
}

TEST(Reply, HasTheCodesOfBothEditions) {
  struct Row {
    Reason reason;
    std::string older;
    std::string newer;
  };
  Translator older;
  Translator newer("dialect = 'iso93-ascii'");
  for (const Row& row :
       {Row{Reason::approved, "00", "000"}, Row{Reason::verified, "00", "000"},
        Row{Reason::unknown_card, "14", "111"}, Row{Reason::card_lost, "41", "208"},
        Row{Reason::card_stolen, "43", "209"}, Row{Reason::card_expired, "54", "101"},
        Row{Reason::insufficient_funds, "51", "116"}, Row{Reason::pin_not_checked, "63", "122"},
        Row{Reason::duplicate_mismatch, "94", "913"}, Row{Reason::deadline_passed, "91", "912"},
        Row{Reason::store_unavailable, "96", "909"}}) {
    EXPECT_EQ(older.answer(sale_of_60(), {row.reason}).at(39), row.older);
    EXPECT_EQ(newer.answer(sale93_of_60(), {row.reason}).at(39), row.newer);
  }
  EXPECT_EQ(newer.answer(sale93_of_60({{0, "1120"}}), {Reason::reversed}).at(39), "900");
  EXPECT_EQ(newer.answer(sale93_of_60({{0, "1420"}}), {Reason::reversed}).at(39), "400");
}

TEST(Reply, APartialApprovalShowsBothAmounts) {
  const issuing::Answer answer{Reason::partly_approved, "000417", 2'500, 2'500};
  Translator link;
  Fields reply = link.answer(sale_of_60({{3, "002000"}}), answer);
  EXPECT_EQ(reply.at(39), "10");
  EXPECT_EQ(reply.at(4), "000000002500");
  EXPECT_EQ(reply.at(54), "2057943C000000006000");

  const Fields billed = sale_of_60({{6, amount_field(120)}, {51, "840"}});
  EXPECT_EQ(link.answer(billed, {Reason::partly_approved, "1", 2'500, 51}).at(6), amount_field(51));
  EXPECT_EQ(link.answer(billed, answer).at(6), amount_field(120 * 2'500 / 6'000));

  reply = Translator("dialect = 'iso93-ascii'").answer(sale93_of_60(), answer);
  EXPECT_EQ(reply.at(39), "002");
  EXPECT_EQ(reply.at(4), "000000002500");
  EXPECT_EQ(reply.at(30), "000000006000000000000000");
}

TEST(Reply, AnInquiryShowsBothBalances) {
  const issuing::Answer answer{.reason = Reason::approved,
                               .balances = issuing::Balances{15'000, -725, Currency::usd}};
  EXPECT_EQ(Translator().answer(sale_of_60({{3, "301000"}}), answer).at(54),
            "1001840C0000000150001002840D000000000725");
}

TEST(Reply, OurOwnNetworkRequestsSuitTheEdition) {
  const base::Instant now = std::chrono::sys_days(2026y / 3 / 14) + 12h + 5s;
  Translator older;
  ASSERT_TRUE(write_network_request(older.profile, NetworkFunction::echo, 7, now, older.message));
  EXPECT_EQ(older.written(), (Fields{{0, "0800"}, {7, "0314120005"}, {11, "000007"}, {70, "301"}}));
  Translator newer("dialect = 'iso93-ascii'");
  ASSERT_TRUE(
      write_network_request(newer.profile, NetworkFunction::sign_on, 7, now, newer.message));
  EXPECT_EQ(
      newer.written(),
      (Fields{{0, "1804"}, {7, "0314120005"}, {11, "000007"}, {12, "260314120005"}, {24, "801"}}));
}

constexpr issuing::Totals day{.currency = Currency::usd,
                              .credits = {2, 5'000},
                              .reversed_debits = {1, 700},
                              .debits = {40, 123'456},
                              .inquiries = 3,
                              .authorizations = 12};

Fields totals(const Fields& changes = {}) {
  return with({{0, "0500"},
               {11, "000005"},
               {50, "840"},
               {74, "0000000002"},
               {75, "0000000001"},
               {76, "0000000040"},
               {77, "0000000000"},
               {80, "0000000003"},
               {81, "0000000012"},
               {86, "0000000000005000"},
               {87, "0000000000000700"},
               {88, "0000000000123456"},
               {89, "0000000000000000"},
               {97, "D0000000000117756"}},
              changes);
}

TEST(Totals, ComparesOnlyTheFinancialFiguresThatWereSent) {
  Translator link;
  const auto agrees = [&](const Fields& fields, const issuing::Totals& ours) {
    link.read(fields);
    return PeerTotals(link.profile, link.message).agrees_with(ours);
  };
  EXPECT_TRUE(agrees(totals(), day));
  EXPECT_TRUE(agrees(totals({{80, "9"}, {81, "9"}, {82, "9"}, {74, ""}, {97, ""}}), day));
  for (const int field : {74, 75, 76, 77, 86, 87, 88, 89}) {
    EXPECT_FALSE(agrees(totals({{field, "9"}}), day)) << field;
  }
  EXPECT_FALSE(agrees(totals({{97, "C0000000000117756"}}), day));
  EXPECT_FALSE(agrees({{0, "0500"}, {11, "000005"}}, {}));

  issuing::Totals busy = day;
  busy.debits.count += 10'000'000'000;
  EXPECT_TRUE(agrees(totals(), busy));
}

TEST(Totals, TheReplyHasOurFigures) {
  Translator older;
  older.read(totals({{88, "1"}}));
  write_totals(older.profile, older.address, {false, day}, older.message);
  EXPECT_EQ(older.written(), totals({{0, "0510"}, {39, "00"}, {66, "2"}}));

  Translator newer("dialect = 'iso93-ascii'");
  newer.read(totals({{0, "1520"}}));
  write_totals(newer.profile, newer.address, {true, day}, newer.message);
  EXPECT_EQ(newer.written(), totals({{0, "1530"}, {39, "500"}}));
}

}  // namespace
}  // namespace switching
