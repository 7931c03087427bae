#include "ledger/ledger.hpp"
#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

using wallets::Flow;

/// A purchase costs 10% and a tenth of that in tax, so 11%.
class CardFees : public Issuer {
 protected:
  CardFees() { set_price(Flow::card_purchase, {.bps = 1000}); }

  void set_price(Flow flow, const wallets::Price& price) {
    store.now += std::chrono::seconds(1);
    store.run([&](tables::Step& step) {
      EXPECT_TRUE(add_tariff(tables().wallets,
                             {.tenant = account(card).tenant,
                              .flow = flow,
                              .currency = base::Currency::mzn,
                              .commission = price,
                              .stamp_tax_bps = 1000},
                             step));
    });
  }

  /// "commission/tax/owed to the network".
  std::string earned() {
    const auto of = [&](ledger::Role role) {
      const auto* entry =
          tables().ledger.system_accounts.find({account(card).tenant, role, base::Currency::mzn});
      return entry != nullptr ? tables().ledger.accounts.at(entry->account).posted : 0;
    };
    return fmt::format("{}/{}/{}", of(ledger::Role::commission), of(ledger::Role::stamp_tax),
                       of(ledger::Role::card_settlement));
  }
};

TEST_F(CardFees, AHoldIncludesItsFeeWhichKeepsItsTariffToTheEnd) {
  const Request hold = sent(purchase(400));
  EXPECT_EQ(balances(), "1000/444/556");
  set_price(Flow::card_purchase, {.fixed = 500});
  sent(follow(Kind::authorization, hold, 200));
  EXPECT_EQ(balances(), "1000/666/334");
  EXPECT_EQ(earned(), "0/0/0");
  const Request completion = sent(follow(Kind::financial_advice, hold, 700));
  EXPECT_EQ(balances(), "223/0/223");
  EXPECT_EQ(earned(), "70/7/700");
  sent(reversal(completion, 100));
  EXPECT_EQ(earned(), "10/1/100");
  sent(reversal(completion));
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(earned(), "0/0/0");
}

TEST_F(CardFees, TheFundsMustCoverTheFeeToo) {
  EXPECT_EQ(send(purchase(902)), Reason::insufficient_funds);  // 902 + 90 + 9
  Request partial = purchase(2000);
  partial.message.takes_partial_approval = true;
  EXPECT_EQ(decision_on(partial).answer.approved, 901);
  EXPECT_EQ(balances(), "1000/1000/0");
  wait(std::chrono::days(8));
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(CardFees, CashAndPurchasesAbroadHaveTheirOwnAndCreditsNone) {
  const auto abroad = [&] {
    Request request = make(Kind::financial, 2);
    request.message.amount = usd(2);
    request.message.billing = mzn(100);
    return request;
  };
  sent(make(Kind::financial, 100, Operation::cash));
  sent(make(Kind::financial, 100, Operation::refund));
  EXPECT_EQ(balances(), "1000/0/1000");
  sent(abroad());
  EXPECT_EQ(balances(), "889/0/889");
  set_price(Flow::card_purchase_abroad, {.fixed = 30});
  set_price(Flow::card_cash, {.fixed = 50});
  sent(abroad());
  sent(make(Kind::financial, 100, Operation::cash));
  EXPECT_EQ(balances(), "601/0/601");
}

TEST_F(CardFees, ABlockedWalletDeclinesRequestsButTakesAdvices) {
  store.run([&](tables::Step& step) {
    EXPECT_TRUE(set_wallet_state(tables().wallets, find_card(tables(), card)->wallet,
                                 ledger::AccountState::blocked, "", step));
  });
  EXPECT_EQ(send(purchase(1)), Reason::wallet_blocked);
  EXPECT_EQ(send(make(Kind::financial_advice, 1000)), Reason::advice_accepted);
  EXPECT_EQ(balances(), "-110/0/-110");
}

}  // namespace
}  // namespace issuing
