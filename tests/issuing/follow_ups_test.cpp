#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

using namespace std::chrono_literals;
using enum Reason;
using Reversals = Issuer;
using Advices = Issuer;

TEST_F(Reversals, AFullOneReleasesTheHoldOnce) {
  sent(purchase(7));
  const Request original = sent(purchase(100));
  EXPECT_EQ(send(reversal(original)), reversed);
  EXPECT_EQ(send(reversal(original)), nothing_to_reverse);
  EXPECT_EQ(balances(), "1000/7/993");
}

TEST_F(Reversals, APartialOneGivesTheNewTotalAndNeverRaisesIt) {
  const Request original = sent(purchase(100));
  EXPECT_EQ(send(reversal(original, 60)), reversed);
  EXPECT_EQ(balances(), "1000/60/940");
  EXPECT_EQ(send(reversal(original, 80)), nothing_to_reverse);
  EXPECT_EQ(balances(), "1000/60/940");
}

TEST_F(Reversals, TwoPartialOnesMayShareTheOriginalsTraceNumber) {
  const Request original = sent(purchase(100));
  for (const std::int64_t remaining : {60, 25}) {
    Request partial = reversal(original, remaining);
    partial.message.name.stan = original.message.name.stan;
    EXPECT_EQ(send(partial), reversed);
  }
  EXPECT_EQ(balances(), "1000/25/975");
}

TEST_F(Reversals, OneMayGiveTheAmountToTakeOffInstead) {
  const Request original = sent(purchase(100));
  Request partial = reversal(original);
  partial.message.partial.reversed = 30;
  sent(partial);
  partial.message.name.stan += 100;
  sent(partial);
  EXPECT_EQ(balances(), "1000/70/930");
  partial.message.partial.reversed = 20;
  sent(partial);
  EXPECT_EQ(balances(), "1000/50/950");
}

TEST_F(Reversals, APartialOneAbroadUsesTheOriginalsRate) {
  Request original = purchase(0);
  original.message.amount = usd(12);
  original.message.billing = mzn(770);
  sent(original);
  sent(reversal(original, 5));
  EXPECT_EQ(balances(), "1000/321/679");  // 770 × 5 / 12 = 320.8
  Request with_billing = reversal(original, 3);
  with_billing.message.partial.remaining_billing = 200;
  sent(with_billing);
  EXPECT_EQ(balances(), "1000/200/800");
}

TEST_F(Reversals, OneUndoesAPosting) {
  const Request sale = sent(make(Kind::financial, 100));
  sent(reversal(sale, 40));
  EXPECT_EQ(balances(), "960/0/960");
  sent(reversal(sale));
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Reversals, ASpentRefundIsTakenBackIntoOverdraft) {
  const Request refund = sent(make(Kind::financial, 100, Operation::refund));
  sent(make(Kind::financial, 1100));
  EXPECT_EQ(send(reversal(refund)), reversed);
  EXPECT_EQ(balances(), "-100/0/-100");
}

TEST_F(Reversals, ReversingACompletionDoesNotBringTheHoldBack) {
  const Request hold = sent(purchase(100));
  const Request completion = sent(follow(Kind::financial_advice, hold, 80));
  EXPECT_EQ(send(reversal(hold)), nothing_to_reverse);
  EXPECT_EQ(balances(), "920/0/920");
  EXPECT_EQ(send(reversal(completion)), reversed);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Reversals, OneOfADeclineMovesNothing) {
  sent(purchase(100));
  const Request refused = purchase(5000);
  EXPECT_EQ(send(refused), insufficient_funds);
  EXPECT_EQ(send(reversal(refused)), nothing_to_reverse);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Reversals, OneOfADeclinedChangeLeavesWhatWasApproved) {
  const Request hold = sent(purchase(100));
  const Request increment = follow(Kind::authorization, hold, 5000);
  const Request completion = follow(Kind::financial, hold, 5000);
  EXPECT_EQ(send(increment), insufficient_funds);
  EXPECT_EQ(send(completion), insufficient_funds);
  EXPECT_EQ(send(reversal(increment, 20)), nothing_to_reverse);
  sent(follow(Kind::financial, hold, 100));
  EXPECT_EQ(send(reversal(completion)), nothing_to_reverse);
  EXPECT_EQ(balances(), "900/0/900");
}

TEST_F(Reversals, AFallbackNeverContradictsTheMessage) {
  const Request sale = sent(make(Kind::financial, 100));
  Request refund = make(Kind::financial, 100, Operation::refund);
  Request larger = make(Kind::financial, 500);
  refund.message.reference = larger.message.reference = sale.message.reference;
  EXPECT_EQ(send(reversal(refund)), original_not_found);
  EXPECT_EQ(send(refund), already_reversed);
  EXPECT_EQ(send(reversal(larger, 20)), original_not_found);

  Request declined = follow(Kind::authorization_advice, sent(purchase(10)), 700);
  declined.message.original.reset();
  declined.message.declined_by_network = true;
  sent(declined);
  EXPECT_EQ(balances(), "900/10/890");
}

TEST_F(Reversals, OneOfAnIncrementLeavesTheFirstHold) {
  const Request first = sent(purchase(100));
  const Request more = sent(follow(Kind::authorization, first, 50));
  const Request refused = follow(Kind::authorization, first, 5000);
  EXPECT_EQ(send(refused), insufficient_funds);
  EXPECT_EQ(send(reversal(refused)), nothing_to_reverse);
  EXPECT_EQ(send(reversal(more)), reversed);
  EXPECT_EQ(send(reversal(more)), nothing_to_reverse);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Reversals, OneOfAnIncrementForTheTotalReleasesAll) {
  const Request first = sent(purchase(100));
  const Request more = sent(follow(Kind::authorization, first, 50));
  sent(follow(Kind::reversal, more, 150));
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Reversals, OneOfAnIncrementStillOnItsWayLeavesTheFirstHold) {
  const Request first = sent(purchase(100));
  const Request more = follow(Kind::authorization, first, 50);
  EXPECT_EQ(send(reversal(more)), original_not_found);
  EXPECT_EQ(send(more), already_reversed);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Reversals, WithoutANameOneFallsBackToReferenceThenApprovalCode) {
  const Request by_reference = sent(purchase(100));
  const Request by_code = purchase(20);
  const ApprovalCode code = decision_on(by_code).answer.approval_code;
  sent(purchase(3));
  wait(48h);

  Request first = reversal(by_reference);
  first.message.original = MessageName{.kind = Kind::authorization};
  EXPECT_EQ(send(first), reversed);
  EXPECT_EQ(balances(), "1000/23/977");

  Request second = make(Kind::reversal, 20);
  second.message.approval_code = code;
  EXPECT_EQ(send(second), reversed);
  EXPECT_EQ(balances(), "1000/3/997");
}

TEST_F(Reversals, AnotherAcquirersReferenceOrAnotherCardMatchesNothing) {
  const Request original = sent(purchase(100));
  Request other_acquirer = reversal(original);
  other_acquirer.message.original.reset();
  other_acquirer.message.name.acquirer = 654321;
  EXPECT_EQ(send(other_acquirer), original_not_found);
  Request other_card = reversal(original);
  other_card.card = add_test_card(0);
  EXPECT_EQ(send(other_card), original_not_found);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Reversals, OneThatComesFirstDeclinesItsOriginalAndNoOther) {
  const Request original = make(Kind::financial, 100);
  Request retry = make(Kind::financial, 100);
  retry.message.reference = original.message.reference;
  wait(30s);
  EXPECT_EQ(send(reversal(original)), original_not_found);
  store.restart();
  EXPECT_EQ(send(original), already_reversed);
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(send(retry), approved);
}

TEST_F(Reversals, OneThatComesFirstWithOnlyAReferenceStillWaits) {
  const Request original = purchase(100);
  Request early = reversal(original);
  early.message.original = MessageName{.kind = Kind::authorization};
  sent(early);
  EXPECT_EQ(send(original), already_reversed);
}

TEST_F(Reversals, AnAdviceAfterItsReversalIsAppliedAlreadyReversed) {
  for (const Kind kind : {Kind::authorization_advice, Kind::financial_advice}) {
    const Request advice = make(kind, 100);
    sent(reversal(advice));
    const Decision decision = decision_on(advice);
    EXPECT_EQ(decision.answer.reason, advice_accepted);
    EXPECT_EQ(position(decision.transaction).status, Status::reversed);
    EXPECT_EQ(balances(), "1000/0/1000");
  }
}

TEST_F(Reversals, APartialOneThatComesFirstEndsAsItWouldHaveInOrder) {
  const Request original = purchase(100);
  sent(reversal(original, 60));
  EXPECT_EQ(send(original), approved);
  EXPECT_EQ(balances(), "1000/60/940");
}

TEST_F(Advices, AStandInApprovalAppliesToABlockedCardAndIntoOverdraft) {
  set_status(CardStatus::stolen);
  Request advice = make(Kind::authorization_advice, 1200);
  advice.late = true;
  advice.checks = {.pin = Check::not_checked, .cryptogram = Check::failed_by_processor};
  EXPECT_EQ(send(advice), advice_accepted);
  EXPECT_EQ(balances(), "1000/1200/-200");
  EXPECT_EQ(send(follow(Kind::financial_advice, advice, 1300)), advice_accepted);
  EXPECT_EQ(balances(), "-300/0/-300");
}

TEST_F(Advices, OneReplacesTheAmountOfTheHoldThatItNames) {
  const Request original = sent(purchase(100));
  sent(follow(Kind::authorization_advice, original, 80));
  EXPECT_EQ(balances(), "1000/80/920");
  sent(follow(Kind::authorization_advice, original, 130));
  EXPECT_EQ(balances(), "1000/130/870");
}

TEST_F(Advices, OneOfADeclineFreesALateApprovalAndNeverHolds) {
  for (const auto& [kind, advice_kind] :
       {std::pair{Kind::authorization, Kind::authorization_advice},
        {Kind::financial, Kind::financial_advice}}) {
    Request advice = follow(advice_kind, sent(make(kind, 100)), 100);
    advice.message.declined_by_network = true;
    EXPECT_EQ(send(advice), network_declined);
    Request alone = make(advice_kind, 100);
    alone.message.declined_by_network = true;
    EXPECT_EQ(send(alone), network_declined);
    EXPECT_EQ(balances(), "1000/0/1000");
  }
}

TEST_F(Advices, ADeclinedIncrementLeavesTheFirstHold) {
  const Request first = sent(purchase(100));
  for (const Amendment amendment : {Amendment::increment, Amendment::replacement}) {
    Request advice = follow(Kind::authorization_advice, first, 50);
    advice.message.amendment = amendment;
    advice.message.declined_by_network = true;
    sent(advice);
  }
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Advices, OneThatStandsInForAPostingPostsOnlyTheDifference) {
  const Request sale = sent(make(Kind::financial, 100));
  sent(follow(Kind::financial_advice, sale, 100));
  EXPECT_EQ(balances(), "900/0/900");
  sent(follow(Kind::financial_advice, sale, 115));
  EXPECT_EQ(balances(), "885/0/885");
}

TEST_F(Advices, OneFromAnotherTerminalWithTheSameReferenceIsAnotherPurchase) {
  Request other = follow(Kind::financial_advice, sent(make(Kind::financial, 100)), 30);
  other.message.original.reset();
  other.message.terminal = "TERM0002";
  sent(other);
  EXPECT_EQ(balances(), "870/0/870");
}

TEST_F(Advices, ACompletionWithNoCurrencyHasItsOriginals) {
  Request completion = follow(Kind::financial_advice, sent(purchase(100)), 80);
  completion.message.amount.currency = base::Currency::none;
  sent(completion);
  EXPECT_TRUE(decision_on(completion).repeat);
  EXPECT_EQ(balances(), "920/0/920");
}

TEST_F(Advices, ARequestThatItsAdviceOvertookTakesNothingMore) {
  const Request late = make(Kind::financial, 100);
  sent(follow(Kind::financial_advice, late, 100));
  EXPECT_EQ(send(late), already_advised);
  EXPECT_EQ(balances(), "900/0/900");
  EXPECT_EQ(send(reversal(late)), reversed);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Advices, OneOverridesOurDeclineAndIsReversedByTheRequestsName) {
  const Request request = purchase(1200);
  EXPECT_EQ(send(request), insufficient_funds);
  sent(follow(Kind::authorization_advice, request, 1200));
  EXPECT_EQ(balances(), "1000/1200/-200");
  sent(reversal(request));
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Advices, EachCompletionOfAnAuthorizationPosts) {
  const Request hold = sent(purchase(100));
  sent(follow(Kind::financial_advice, hold, 30));
  const Request second = sent(follow(Kind::financial_advice, hold, 50));
  EXPECT_EQ(balances(), "920/0/920");
  sent(follow(Kind::authorization_advice, hold, 100));
  sent(reversal(second));
  EXPECT_EQ(balances(), "970/0/970");
}

TEST_F(Advices, ARefundWithThePurchasesReferenceLeavesThePurchaseAlone) {
  const Request sale = sent(make(Kind::financial, 100));
  Request refund = follow(Kind::financial_advice, sale, 40);
  refund.message.operation = Operation::refund;
  sent(refund);
  EXPECT_EQ(balances(), "940/0/940");
}

TEST_F(Advices, TwoStandInsWithOneApprovalCodeAreTwoHolds) {
  for (const std::int64_t amount : {100, 30}) {
    Request advice = make(Kind::authorization_advice, amount);
    advice.message.original = purchase(amount).message.name;
    advice.message.approval_code = "STIP01";
    sent(advice);
  }
  EXPECT_EQ(balances(), "1000/130/870");
}

TEST_F(Advices, ACompletionAbroadWithNoBillingAmountUsesTheHoldsRate) {
  Request hold = purchase(0);
  hold.message.amount = usd(10);
  hold.message.billing = mzn(640);
  Request completion = follow(Kind::financial_advice, sent(hold), 8);
  completion.message.billing = {};
  sent(completion);
  EXPECT_EQ(balances(), "488/0/488");
}

TEST_F(Advices, APostingThatFitsNoWalletGoesToSuspenseOnce) {
  Request unknown = make(Kind::financial_advice, 100);
  unknown.card = hash(2);
  const Decision decision = decision_on(unknown);
  EXPECT_EQ(decision.answer.reason, advice_in_suspense);
  const ledger::AccountId suspense = position(decision.transaction).account;
  EXPECT_TRUE(decision_on(unknown).repeat);
  EXPECT_EQ(tables().ledger.accounts.at(suspense).posted, -100);

  Request look_alike = unknown;
  look_alike.card = hash(50);
  EXPECT_FALSE(decision_on(look_alike).repeat);
  sent(reversal(look_alike));
  EXPECT_EQ(tables().ledger.accounts.at(suspense).posted, -100);

  EXPECT_EQ(add_test_card(500), unknown.card);
  EXPECT_TRUE(decision_on(unknown).repeat);

  Request in_euros = make(Kind::financial_advice, 100);
  in_euros.message.amount.currency = base::Currency::eur;
  EXPECT_EQ(send(in_euros), advice_in_suspense);
  EXPECT_EQ(balances(), "1000/0/1000");
}

}  // namespace
}  // namespace issuing
