#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

using namespace std::chrono_literals;
using enum Reason;
using Requests = Issuer;

TEST_F(Requests, AnApprovalPlacesAHold) {
  const Answer answer = decision_on(purchase(100)).answer;
  EXPECT_EQ(answer.reason, approved);
  EXPECT_EQ(answer.approval_code.view().size(), 6);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Requests, TheWholeBalanceCanBeSpentButNoMore) {
  const Answer refused = decision_on(purchase(1001)).answer;
  EXPECT_EQ(refused.reason, insufficient_funds);
  EXPECT_TRUE(refused.approval_code.empty());
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(send(purchase(1000)), approved);
  EXPECT_EQ(send(make(Kind::financial, 1)), insufficient_funds);
}

TEST_F(Requests, AVerificationHoldsNothingEvenInAnOverdrawnWallet) {
  EXPECT_EQ(send(purchase(0)), verified);
  EXPECT_EQ(balances(), "1000/0/1000");
  sent(make(Kind::authorization_advice, 1200));
  EXPECT_EQ(send(purchase(0)), verified);
}

TEST_F(Requests, AnInquiryGivesBothBalances) {
  sent(purchase(100));
  const Answer answer = decision_on(make(Kind::financial, 0, Operation::balance_inquiry)).answer;
  EXPECT_EQ(answer.reason, approved);
  EXPECT_EQ(answer.balances.value_or(Balances{}).posted, 1000);
  EXPECT_EQ(answer.balances.value_or(Balances{}).available, 900);
}

TEST_F(Requests, SingleMessagesPostAtOnce) {
  EXPECT_EQ(send(make(Kind::financial, 100)), approved);
  EXPECT_EQ(balances(), "900/0/900");
  EXPECT_EQ(send(make(Kind::financial, 200, Operation::cash)), approved);
  EXPECT_EQ(balances(), "700/0/700");
  EXPECT_EQ(send(make(Kind::financial, 5000, Operation::refund)), approved);
  EXPECT_EQ(balances(), "5700/0/5700");
}

TEST_F(Requests, AnAuthorizedRefundIsPendingButNotSpendable) {
  const Request refund = make(Kind::authorization, 5000, Operation::refund);
  const Decision decision = decision_on(refund);
  EXPECT_EQ(decision.answer.reason, approved);
  EXPECT_EQ(position(decision.transaction).pending, 5000);
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(send(reversal(refund)), reversed);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Requests, PartialApprovalGivesWhatIsThere) {
  Request request = purchase(1200);
  request.message.takes_partial_approval = true;
  const Answer answer = decision_on(request).answer;
  EXPECT_EQ(answer.reason, partly_approved);
  EXPECT_EQ(answer.approved, 1000);
  EXPECT_EQ(balances(), "1000/1000/0");

  Request another = purchase(5);
  another.message.takes_partial_approval = true;
  EXPECT_EQ(send(another), insufficient_funds);
}

TEST_F(Requests, CashIsNeverPartlyApproved) {
  Request cash = make(Kind::financial, 1200, Operation::cash);
  cash.message.takes_partial_approval = true;
  EXPECT_EQ(send(cash), insufficient_funds);

  Request cashback = make(Kind::authorization, 1200, Operation::cashback);
  cashback.message.cashback = 500;
  cashback.message.takes_partial_approval = true;
  EXPECT_EQ(decision_on(cashback).answer.approved, 700);
  EXPECT_EQ(balances(), "1000/700/300");
}

TEST_F(Requests, APartialApprovalAbroadRoundsTheMerchantsAmountDown) {
  Request request = purchase(0);
  request.message.amount = usd(30);
  request.message.billing = mzn(1920);
  request.message.takes_partial_approval = true;
  const Answer answer = decision_on(request).answer;
  EXPECT_EQ(answer.approved, 15);  // 30 × 1000 / 1920 = 15.6
  EXPECT_EQ(answer.approved_billing, 1000);
}

TEST_F(Requests, TheBillingAmountIsHeldWhenItIsInTheWalletsCurrency) {
  Request abroad = purchase(0);
  abroad.message.amount = usd(10);
  EXPECT_EQ(send(abroad), currency_mismatch);
  abroad.message.name.stan += 100;
  abroad.message.billing = mzn(640);
  EXPECT_EQ(send(abroad), approved);
  EXPECT_EQ(balances(), "1000/640/360");

  Request billed_in_dollars = purchase(64);
  billed_in_dollars.message.billing = usd(1);
  EXPECT_EQ(send(billed_in_dollars), approved);
  EXPECT_EQ(balances(), "1000/704/296");
}

TEST_F(Requests, AZeroBillingAmountBuysNothing) {
  Request request = purchase(0);
  request.message.amount = usd(10);
  request.message.billing = mzn(0);
  EXPECT_EQ(send(request), currency_mismatch);
}

TEST_F(Requests, AnIncrementAddsToTheOneHold) {
  const Request first = purchase(100);
  const TransactionId transaction = decision_on(first).transaction;
  EXPECT_EQ(decision_on(follow(Kind::authorization, first, 50)).transaction, transaction);
  EXPECT_EQ(balances(), "1000/150/850");
  EXPECT_EQ(send(follow(Kind::authorization, first, 851)), insufficient_funds);
  EXPECT_EQ(balances(), "1000/150/850");
  EXPECT_EQ(position(transaction).status, Status::pending);
  EXPECT_EQ(send(reversal(first)), reversed);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Requests, AFlaggedIncrementFindsItsHoldByTheSchemesTraceId) {
  Request first = purchase(100);
  first.message.trace_id = "MCC1234560314";
  const TransactionId transaction = decision_on(first).transaction;
  Request more = purchase(50);
  more.message.trace_id = first.message.trace_id;
  more.message.amendment = Amendment::increment;
  EXPECT_EQ(decision_on(more).transaction, transaction);
}

TEST_F(Requests, AnIncrementOfNothingOpenIsANewAuthorization) {
  const Request first = purchase(100);
  const TransactionId transaction = decision_on(first).transaction;
  sent(reversal(first));
  EXPECT_NE(decision_on(follow(Kind::authorization, first, 50)).transaction, transaction);
  EXPECT_EQ(balances(), "1000/50/950");
}

TEST_F(Requests, AReplacementMayUseWhatItAlreadyHolds) {
  const Request first = sent(purchase(600));
  Request total = follow(Kind::authorization, first, 1000);
  total.message.amendment = Amendment::replacement;
  EXPECT_EQ(send(total), approved);
  EXPECT_EQ(balances(), "1000/1000/0");
  EXPECT_EQ(send(follow(Kind::financial, first, 900)), approved);
  EXPECT_EQ(balances(), "100/0/100");
}

TEST_F(Requests, AFuelPumpHoldsTheProgramsAmount) {
  set_policy({.fuel_holds = {mzn(175)}});
  Request pump = purchase(1);
  pump.message.merchant_category = 5542;
  EXPECT_EQ(send(pump), approved);
  EXPECT_EQ(balances(), "1000/175/825");
  sent(follow(Kind::authorization_advice, pump, 42));
  EXPECT_EQ(balances(), "1000/42/958");
  sent(follow(Kind::financial_advice, pump, 42));
  EXPECT_EQ(balances(), "958/0/958");

  Request exact = purchase(101);
  exact.message.merchant_category = 5542;
  sent(exact);
  EXPECT_EQ(balances(), "958/101/857");
}

TEST_F(Requests, CardsOnOneWalletShareItsMoney) {
  const hsm::Fingerprint second = add_test_card(0, find_card(tables(), card)->wallet);
  sent(purchase(600));
  Request other = purchase(600);
  other.card = second;
  EXPECT_EQ(send(other), insufficient_funds);
}

TEST_F(Requests, TheFirstFailingCheckWins) {
  Request request = make(Kind::authorization, 5000, Operation::unknown);
  request.late = true;
  request.checks = {.pin = Check::not_checked, .cryptogram = Check::not_checked};
  request.expiry = 3511;
  request.card = hash(99);
  request.message.cashback = 5001;
  request.message.amount.currency = base::Currency::eur;
  set_status(CardStatus::frozen);
  const auto expect_then = [&](Reason reason, const auto& mend) {
    ++request.message.name.stan;
    EXPECT_EQ(send(request), reason);
    mend();
  };
  expect_then(deadline_passed, [&] { request.late = false; });
  expect_then(unknown_card, [&] { request.card = card; });
  expect_then(card_frozen, [&] { set_status(CardStatus::active); });
  expect_then(expiry_mismatch, [&] { request.expiry = 3512; });
  expect_then(cryptogram_not_checked, [&] { request.checks.cryptogram = Check::none; });
  expect_then(pin_not_checked, [&] { request.checks.pin = Check::none; });
  expect_then(unsupported_operation, [&] { request.message.operation = Operation::cashback; });
  expect_then(invalid_amount, [&] { request.message.cashback = 10; });
  expect_then(currency_mismatch, [&] { request.message.amount = mzn(5000); });
  expect_then(insufficient_funds, [&] { request.message.amount = mzn(50); });
  EXPECT_EQ(balances(), "1000/0/1000");
  expect_then(approved, [] {});
}

TEST_F(Requests, EachStatusHasItsReason) {
  for (const auto& [status, reason] : {std::pair{CardStatus::inactive, card_inactive},
                                       {CardStatus::lost, card_lost},
                                       {CardStatus::stolen, card_stolen},
                                       {CardStatus::closed, card_closed}}) {
    set_status(status);
    EXPECT_EQ(send(make(Kind::authorization, 0, Operation::balance_inquiry)), reason);
  }
  store.run([&](tables::Step& step) {
    EXPECT_FALSE(
        set_card_status(tables(), find_card(tables(), card)->id, CardStatus::active, step));
  });
}

TEST_F(Requests, ACardWorksToTheEndOfItsMonth) {
  store.now = std::chrono::sys_days(2036y / 1 / 1) - 1us;
  EXPECT_EQ(send(purchase(1)), approved);
  store.now += 1us;
  EXPECT_EQ(send(purchase(1)), card_expired);
}

TEST_F(Requests, OnlyAPurchaseMayBeOfNothing) {
  EXPECT_EQ(send(make(Kind::financial, 0, Operation::cash)), invalid_amount);
  EXPECT_EQ(send(make(Kind::financial, 0, Operation::refund)), invalid_amount);
}

TEST_F(Requests, AnAuthorizationStaysWithinItsJournalBudget) {
  sent(purchase(1));
  Request request = purchase(100);
  request.message.reference = "607310000037";
  request.message.merchant_id = "MERCHANT0000001";
  request.message.merchant_name = "MERCADO CENTRAL          MAPUTO       MZ";
  store.journal_bytes = 0;
  sent(request);
  EXPECT_LE(store.journal_bytes, 270);
}

}  // namespace
}  // namespace issuing
