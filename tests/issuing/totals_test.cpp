#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

class LinkTotals : public Issuer {
 protected:
  Reconciliation claim_debits(std::int64_t amount, bool closes_period = false) {
    Reconciliation result;
    const MessageName name = purchase(0).message.name;
    store.run([&](tables::Step& step) {
      const auto agrees = [&](const Totals& ours) { return ours.debits.amount == amount; };
      result = reconcile(tables(), source, name, base::Currency::mzn, closes_period, agrees, step);
    });
    return result;
  }

  void cut(std::uint32_t stan) {
    store.run([&](tables::Step& step) { cut_over(tables(), source, {.stan = stan}, step); });
  }
};

TEST_F(LinkTotals, OnlyApprovedFinancialItemsCountAndEachOnce) {
  const Request sale = sent(make(Kind::financial, 100));
  sent(sale);
  sent(follow(Kind::financial_advice, sent(purchase(90)), 70));
  const Request refund = sent(make(Kind::financial, 30, Operation::refund));
  EXPECT_EQ(send(make(Kind::financial, 5000)), Reason::insufficient_funds);
  sent(reversal(sale, 60));
  sent(reversal(refund));
  sent(reversal(sent(purchase(5))));
  sent(make(Kind::authorization, 0, Operation::balance_inquiry));
  store.restart();

  const auto [in_balance, ours] = claim_debits(170);
  EXPECT_TRUE(in_balance);
  EXPECT_EQ(ours.debits.count, 2);
  EXPECT_EQ(ours.credits.amount, 30);
  EXPECT_EQ(ours.reversed_debits.amount, 40);
  EXPECT_EQ(ours.reversed_credits.amount, 30);
  EXPECT_EQ(ours.authorizations, 2);
  EXPECT_EQ(ours.inquiries, 1);
  EXPECT_EQ(ours.net(), 30 + 40 - 170 - 30);
  EXPECT_FALSE(claim_debits(171).in_balance);
}

TEST_F(LinkTotals, AfterACutoverTheClosedPeriodIsReconciledFirst) {
  sent(make(Kind::financial, 100));
  cut(7);
  sent(make(Kind::financial, 5));
  cut(7);
  EXPECT_EQ(claim_debits(1).ours.debits.amount, 100);
  EXPECT_TRUE(claim_debits(100).in_balance);
  EXPECT_EQ(claim_debits(1).ours.debits.amount, 5);
}

TEST_F(LinkTotals, AgreementMayCloseThePeriod) {
  sent(make(Kind::financial, 100));
  EXPECT_TRUE(claim_debits(100, true).in_balance);
  sent(make(Kind::financial, 5));
  EXPECT_FALSE(claim_debits(105, true).in_balance);
  EXPECT_TRUE(claim_debits(5, true).in_balance);
}

}  // namespace
}  // namespace issuing
