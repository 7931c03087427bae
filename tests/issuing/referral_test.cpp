#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

class Referrals : public Issuer {
 protected:
  Referrals() {
    store.run([&](tables::Step& step) {
      step.put(tables().decision_webhooks,
               DecisionWebhook{{find_program(tables(), "default")->id}, "https://example.com"});
    });
  }

  /// Expects it to be referred, and returns it ready for its ruling.
  Request referred(Request request) {
    const Decision decision = decision_on(request);
    EXPECT_TRUE(decision.question && !decision.repeat);
    if (decision.question) request.referral.id = decision.question->referral;
    EXPECT_EQ(faults(), std::vector<std::string>{});
    return request;
  }

  Reason rule(Request request, Ruling ruling) {
    request.referral.ruling = ruling;
    return send(request);
  }
};

TEST_F(Referrals, FundsAreReservedUntilTheRuling) {
  for (const auto& [ruling, reason, after] :
       {std::tuple{Ruling::declined, Reason::declined_by_program, "1000/0/1000"},
        {Ruling::declined_by_default, Reason::program_unreachable, "1000/0/1000"},
        {Ruling::approved, Reason::approved, "400/0/400"}}) {
    const Request request = referred(make(Kind::financial, 600));
    EXPECT_EQ(balances(), "1000/600/400");
    EXPECT_EQ(send(purchase(401)), Reason::insufficient_funds);
    EXPECT_EQ(rule(request, ruling), reason);
    EXPECT_EQ(balances(), after);
  }
}

TEST_F(Referrals, TheProgramHearsOnlyOfWhatWeWouldApprove) {
  EXPECT_EQ(send(purchase(1001)), Reason::insufficient_funds);
  EXPECT_EQ(send(make(Kind::authorization, 0, Operation::balance_inquiry)), Reason::approved);
  EXPECT_EQ(send(make(Kind::authorization_advice, 5)), Reason::advice_accepted);
  const Decision decision = decision_on(purchase(70));
  ASSERT_TRUE(decision.question);
  EXPECT_EQ(decision.question->amount, mzn(70));
  EXPECT_EQ(decision.question->available, 995);
}

TEST_F(Referrals, ARepeatWaitsAndThenGetsTheSameAnswer) {
  const Request request = purchase(100);
  const Request first = referred(request);
  const Decision waiting = decision_on(request);
  EXPECT_TRUE(waiting.question && waiting.repeat);
  EXPECT_EQ(balances(), "1000/100/900");
  EXPECT_EQ(rule(first, Ruling::approved_by_default), Reason::approved);
  const Decision again = decision_on(request);
  EXPECT_TRUE(!again.question && again.repeat);
  EXPECT_EQ(again.answer.reason, Reason::approved);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Referrals, WhatComesMeanwhileOutranksAnApproval) {
  const Request reversed = referred(purchase(100));
  Request undo = reversal(reversed);
  undo.referral = {};
  sent(undo);
  EXPECT_EQ(rule(reversed, Ruling::approved), Reason::already_reversed);
  const Request frozen = referred(purchase(200));
  set_status(CardStatus::frozen);
  EXPECT_EQ(rule(frozen, Ruling::approved), Reason::card_frozen);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Referrals, ADeclinedIncrementLeavesItsHold) {
  const Request first = purchase(100);
  EXPECT_EQ(rule(referred(first), Ruling::approved), Reason::approved);
  const Request more = referred(follow(Kind::authorization, first, 50));
  EXPECT_EQ(balances(), "1000/150/850");
  EXPECT_EQ(rule(more, Ruling::declined), Reason::declined_by_program);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Referrals, NoMoreIsApprovedThanTheProgramWasAskedAbout) {
  const Request other = sent(make(Kind::authorization_advice, 900));
  Request partial = purchase(700);
  partial.message.takes_partial_approval = true;
  partial = referred(partial);
  sent(reversal(other));
  EXPECT_EQ(rule(partial, Ruling::approved), Reason::partly_approved);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Referrals, ARightPinCountsWhenItIsReferredAndNotAgainWithItsRuling) {
  const auto with_pin = [&](Check pin) {
    Request request = purchase(1);
    request.checks.pin = pin;
    return request;
  };
  const auto guess = [&] { return send(with_pin(Check::failed_by_processor)); };
  for (int tries = 0; tries < 2; ++tries) EXPECT_EQ(guess(), Reason::pin_wrong);
  const Request right = referred(with_pin(Check::passed_by_processor));
  for (int tries = 0; tries < 2; ++tries) EXPECT_EQ(guess(), Reason::pin_wrong);
  EXPECT_EQ(rule(right, Ruling::approved), Reason::approved);
  EXPECT_EQ(guess(), Reason::pin_wrong);
  EXPECT_EQ(guess(), Reason::pin_tries_exceeded);
}

TEST_F(Referrals, ARestartClosesThemAndALateApprovalTakesNothing) {
  const Request request = referred(purchase(100));
  store.restart();
  EXPECT_TRUE(find_referrals(store.stored, store.now - std::chrono::seconds(1)).empty());
  for (const Referral::Key& key : find_referrals(store.stored, store.now)) {
    store.run([&](tables::Step& step) { abandon_referral(tables(), key, step); });
  }
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(rule(request, Ruling::approved), Reason::deadline_passed);
  EXPECT_EQ(balances(), "1000/0/1000");
}

}  // namespace
}  // namespace issuing
