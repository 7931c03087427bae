#include "tests/issuing/import_fixture.hpp"

namespace issuing::imports {
namespace {

using base::Currency;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

class HoldImport : public test::ImportTest {
 protected:
  ledger::Account wallet(std::size_t row) { return at<ledger::Account>(portfolio.ids.at(row)[1]); }

  Decision send(int card, const Message& message) {
    const auto pan = base::Pan::parse(test::numbered_pan(card));
    if (!pan) throw std::invalid_argument("not a card number");
    Request request{.card = node->issuer.keys().card_hasher().of_pan(*pan), .message = message};
    Decision decision;
    must(node->issuer.store->run([&](tables::Step& step) {
      request.source = register_source(node->issuer.issuing, "processor", step);
      decision = decide(node->issuer.issuing, request, step);
    }));
    return decision;
  }

  const Report portfolio = cards(sample("cards.csv"));
  const std::string header = "pan,amount,currency,";
};

TEST_F(HoldImport, AReversalAndACompletionFindTheirHolds) {
  const Report report = holds(sample("holds.csv"));
  ASSERT_EQ(report.ids.size(), 3U);
  EXPECT_EQ(wallet(0).held, 150000 + 639000);
  EXPECT_EQ(wallet(1).held, 20000);
  restart();

  const Decision reversal =
      send(1, {.name = {314130000, 123456, 900, Kind::reversal_advice},
               .original = MessageName{314101518, 123456, 101, Kind::authorization},
               .amount = {150000, Currency::mzn},
               .operation = Operation::purchase});
  EXPECT_EQ(reversal.answer.reason, Reason::reversed);
  EXPECT_EQ(reversal.transaction.number, report.ids[0][0]);

  const Decision completion = send(1, {.name = {315090000, 654321, 901, Kind::financial_advice},
                                       .amount = {9000, Currency::usd},
                                       .billing = {575100, Currency::mzn},
                                       .operation = Operation::purchase,
                                       .reference = "607310000102"});
  EXPECT_EQ(completion.transaction.number, report.ids[1][0]);
  EXPECT_EQ(wallet(0).held, 0);
  EXPECT_EQ(wallet(0).posted, 2500000 - 575100);

  const auto before = commits();
  EXPECT_EQ(holds(sample("holds.csv")).ids, report.ids);
  EXPECT_EQ(commits(), before);
}

TEST_F(HoldImport, ASpreadsheetsCopyIsTheSameFile) {
  const Report first = holds(header +
                             "rrn,approval code,merchant id,authorized_at\n"
                             "#1,10.00,MZN,000000000777,004821,00055,2020-03-14 10:15:18\n");
  const Report again = holds(
      "PAN;Amount;Currency;RRN;Approval Code;Merchant ID;Authorized At\n"
      "#1;10;943;777;4821;55;14/03/2020 10:15\n");
  EXPECT_EQ(again.known, 1U);
  EXPECT_EQ(again.ids, first.ids);
}

TEST_F(HoldImport, RestoredZerosLetAReversalMatch) {
  const Report report = holds(header + "reference\n#1,10,MZN,777\n");
  const Decision reversal = send(1, {.name = {314130000, 1, 900, Kind::reversal_advice},
                                     .amount = {1000, Currency::mzn},
                                     .reference = "000000000777"});
  EXPECT_EQ(reversal.transaction.number, report.ids.at(0)[0]);
  EXPECT_EQ(wallet(0).held, 0);
}

TEST_F(HoldImport, NoHoldIsPlacedTwice) {
  const std::string top = header + "reference,approval_code\n";
  const Report first = holds(
      top + "#1,10,MZN,1,STANDI\n#1,20,MZN,2,STANDI\n#1,10,MZN,1,STANDI\n#2,5,MZN,1,STANDI\n");
  EXPECT_EQ(first.added, 3U);
  EXPECT_EQ(first.ids.at(2), first.ids.at(0));
  EXPECT_THAT(places(holds(top + "#1,11,MZN,1,STANDI\n#1,20,MZN,2,\n#1,5,MZN,3,\n#1,6,MZN,3,\n")),
              ElementsAre("2 reference", "3 reference", "5 reference"));
  EXPECT_THAT(places(holds(header + "reference,stan\n#1,10,MZN,1,55\n")),
              ElementsAre("2 reference"));
  EXPECT_EQ(wallet(0).held, 3000);
}

TEST_F(HoldImport, ListsEveryFaultAndChangesNothing) {
  const auto before = commits();
  const Report report =
      holds(header + R"(processor_id,reference,type,authorized_at,expires_at,trace_id
#1,10,MZN,,1,,,,
#9,10,MZN,,2,,,,
#1,10,USD,,3,,,,
#1,-10,MZN,,4,,,,
#1,10,MZN,,,,,,
#1,10,MZN,,6.07E+11,gift,,,
#1,10,MZN,,7,,03/04/2020,,
#1,10,MZN,P-0002,8,,,,
#1,10,MZN,,9,,2999-01-01,,
#1,10,MZN,,10,,2020-03-04,2020-03-01,
#1,10,MZN,,11,,,,#1
)");
  ASSERT_THAT(places(report),
              ElementsAre("3 pan", "4 currency", "5 amount", "6 reference", "7 type", "7 reference",
                          "8 authorized_at", "9 processor_id", "10 authorized_at", "11 expires_at",
                          "12 trace_id"));
  EXPECT_THAT(report.faults[6].cause, HasSubstr("--date-order"));
  EXPECT_THAT(places(holds("amount,currency\n1,MZN\n")), ElementsAre("1 pan", "1 reference"));
  EXPECT_EQ(commits(), before);
}

TEST_F(HoldImport, ARefundIsPendingAndHoldsNothing) {
  const Report report = holds(header + "stan,type\n#1,10,MZN,1,Refund\n");
  const Position position = at<CardEvent>(report.ids.at(0)[0]).position;
  EXPECT_TRUE(position.credit);
  EXPECT_EQ(position.pending, 1000);
  EXPECT_EQ(wallet(0).held, 0);
}

TEST_F(HoldImport, AnotherTenantsCardIsUnknown) {
  options.tenant = add_tenant("acme");
  const Report report = holds(header + "stan\n#1,10,USD,1\n#9,10,USD,1\n");
  ASSERT_THAT(places(report), ElementsAre("2 pan", "3 pan"));
  EXPECT_EQ(report.faults[0].cause, report.faults[1].cause);
}

}  // namespace
}  // namespace issuing::imports
