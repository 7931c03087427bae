#include "issuing/presentment.hpp"

#include "tests/issuing/issuer.hpp"

namespace issuing {

inline void PrintTo(Doubt doubt, std::ostream* out) { *out << name_of(doubt); }
inline void PrintTo(MatchRule rule, std::ostream* out) { *out << name_of(rule); }

namespace {

class Clearing : public Issuer {
 protected:
  /// Sends it under a trace id of its own.
  Request traced(Request request) {
    request.message.trace_id = std::string_view(fmt::format("MCC{:06}1222", ++traces_));
    request.message.approval_code = decision_on(request).answer.approval_code;
    return request;
  }
  Request hold(std::int64_t amount) { return traced(purchase(amount)); }

  Presentment record_of(const Request& sale, std::int64_t amount, Part part = Part::whole) {
    ++records_;
    Presentment record{.card = sale.card,
                       .sale = sale.message,
                       .mark = {records_, hash_of_arn(fmt::format("{:023}", records_))},
                       .part = part};
    record.sale.name = {};
    record.sale.original.reset();
    record.sale.amount = record.sale.billing = mzn(amount);
    return record;
  }
  Presentment force_post(std::int64_t amount, Operation operation = Operation::purchase) {
    return record_of(make(Kind::none, amount, operation), amount);
  }
  static Presentment reversed(Presentment record) {
    record.is_reversal = true;
    return record;
  }

  Cleared post(const Presentment& record) {
    Cleared cleared;
    store.run([&](tables::Step& step) {
      const Presentment* const all[] = {&record};
      load_for(tables(), all, step);
      cleared = clear(tables(), record, step).value();
    });
    return cleared;
  }

  base::Result<Cleared> move(const Cleared& record, const Destination& destination) {
    base::Result<Cleared> moved;
    store.run([&](tables::Step& step) {
      moved = move_presentment(tables(), {record.event}, destination, step);
      if (!moved) step.undo();
    });
    return moved;
  }

  std::int64_t balance_of(ledger::Role role, base::TenantId tenant,
                          base::Currency currency = base::Currency::mzn) {
    const auto* entry = tables().ledger.system_accounts.find({tenant, role, currency});
    return entry != nullptr ? tables().ledger.accounts.at(entry->account).posted : 0;
  }

 private:
  int traces_ = 0;
  std::uint64_t records_ = 0;
};

TEST_F(Clearing, Case15TheExactAmountReleasesTheHold) {
  const Cleared cleared = post(record_of(hold(100), 100));
  EXPECT_EQ(balances(), "900/0/900");
  EXPECT_EQ(cleared.rule, MatchRule::trace_id);
  EXPECT_EQ(cleared.doubt, Doubt::none);
  EXPECT_EQ(position(cleared.transaction).status, Status::posted);
}

TEST_F(Clearing, Case16ATipPostsAndOnlyALargeOneIsFlagged) {
  EXPECT_EQ(post(record_of(hold(100), 120)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "880/0/880");
  EXPECT_EQ(post(record_of(hold(800), 1001)).doubt, Doubt::large_excess);
  EXPECT_EQ(balances(), "-121/0/-121");
}

TEST_F(Clearing, Case17AnUnderCaptureReleasesTheRest) {
  post(record_of(hold(100), 80));
  EXPECT_EQ(balances(), "920/0/920");
}

TEST_F(Clearing, Case18PartsLowerTheHoldUntilTheLast) {
  const Request sale = hold(100);
  post(record_of(sale, 30, Part::more_follow));
  EXPECT_EQ(balances(), "970/70/900");
  EXPECT_EQ(post(record_of(sale, 50, Part::last)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "920/0/920");
}

TEST_F(Clearing, Case19WithNoLastPartTheRestExpiresOrIsReversed) {
  const Cleared part = post(record_of(hold(100), 30, Part::more_follow));
  wait(std::chrono::days(8));
  EXPECT_EQ(balances(), "970/0/970");
  EXPECT_EQ(position(part.transaction).status, Status::posted);
  const Request sale = hold(100);
  post(record_of(sale, 30, Part::more_follow));
  sent(reversal(sale, 60));
  EXPECT_EQ(balances(), "940/30/910");
  sent(reversal(sale));
  EXPECT_EQ(balances(), "940/0/940");
}

TEST_F(Clearing, Case20TheLastPartMayComeFirst) {
  const Request sale = hold(100);
  post(record_of(sale, 50, Part::last));
  EXPECT_EQ(balances(), "950/0/950");
  EXPECT_EQ(post(record_of(sale, 30, Part::more_follow)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "920/0/920");
}

TEST_F(Clearing, Case21AnIncrementIsReleasedWithItsHold) {
  const Request sale = hold(100);
  sent(follow(Kind::authorization, sale, 50));
  post(record_of(sale, 140));
  EXPECT_EQ(balances(), "860/0/860");
}

TEST_F(Clearing, Case22AForcePostIsFlagged) {
  EXPECT_EQ(post(force_post(100)).doubt, Doubt::no_authorization);
  EXPECT_EQ(balances(), "900/0/900");
  EXPECT_EQ(post(record_of(hold(5000), 100)).doubt, Doubt::declined);
  EXPECT_EQ(balances(), "800/0/800");
}

TEST_F(Clearing, Case23AFrozenOrClosedCardStillPosts) {
  const Request sales[] = {hold(100), hold(100)};
  set_status(CardStatus::frozen);
  EXPECT_EQ(post(record_of(sales[0], 100)).doubt, Doubt::none);
  set_status(CardStatus::closed);
  EXPECT_EQ(post(record_of(sales[1], 100)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "800/0/800");
}

TEST_F(Clearing, Case24ALatePresentmentIsLinkedAndReleasesNothing) {
  const Request sale = hold(100);
  wait(std::chrono::days(8));
  hold(10);
  const Cleared cleared = post(record_of(sale, 100));
  EXPECT_EQ(balances(), "900/10/890");
  EXPECT_TRUE(cleared.is_late);
  EXPECT_EQ(cleared.rule, MatchRule::trace_id);
  EXPECT_EQ(cleared.doubt, Doubt::none);
}

TEST_F(Clearing, Case25AfterAReversalItIsFlaggedAndAReversalAfterItDoesNothing) {
  const Request sale = hold(100);
  sent(reversal(sale));
  EXPECT_EQ(post(record_of(sale, 100)).doubt, Doubt::reversed);
  EXPECT_EQ(balances(), "900/0/900");
  for (const Kind kind : {Kind::authorization, Kind::financial}) {
    const Request next = traced(make(kind, 100));
    post(record_of(next, 100));
    EXPECT_EQ(send(reversal(next)), Reason::nothing_to_reverse);
  }
  EXPECT_EQ(balances(), "700/0/700");
}

TEST_F(Clearing, Case26TheBillingAmountPostsWhateverWasHeld) {
  Request abroad = purchase(2);
  abroad.message.amount = usd(2);
  abroad.message.billing = mzn(100);
  Presentment record = record_of(traced(abroad), 103);
  record.sale.amount = usd(2);
  EXPECT_EQ(position(post(record).transaction).merchant_amount, usd(2));
  EXPECT_EQ(balances(), "897/0/897");
}

TEST_F(Clearing, Case27AReversedPresentmentDoesNotBringItsHoldBack) {
  const Presentment record = record_of(hold(100), 100);
  post(record);
  const Cleared undone = post(reversed(record));
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(undone.rule, MatchRule::arn);
  EXPECT_EQ(undone.reversed_record, record.mark.record);
  EXPECT_EQ(post(record).doubt, Doubt::none);
  EXPECT_EQ(balances(), "900/0/900");
}

TEST_F(Clearing, AReversalWithNoOriginalPostsAndIsFlagged) {
  const Request sale = hold(100);
  const Presentment part = record_of(sale, 30, Part::more_follow);
  post(part);
  post(record_of(sale, 50, Part::last));
  post(reversed(part));
  EXPECT_EQ(post(reversed(part)).doubt, Doubt::no_original);
  EXPECT_EQ(balances(), "980/0/980");
  EXPECT_EQ(post(reversed(force_post(5, Operation::refund))).doubt, Doubt::no_original);
  EXPECT_EQ(balances(), "975/0/975");
}

TEST_F(Clearing, Case29LookAlikesBothPostAndARepeatedArnIsFlagged) {
  const Request first = hold(100);
  const Presentment second = record_of(hold(100), 100);
  EXPECT_EQ(post(record_of(first, 100)).doubt, Doubt::none);
  EXPECT_EQ(post(second).doubt, Doubt::none);
  EXPECT_EQ(balances(), "800/0/800");
  EXPECT_EQ(post(second).doubt, Doubt::repeated_arn);
  EXPECT_EQ(post(record_of(first, 100)).doubt, Doubt::cleared_before);
  EXPECT_EQ(balances(), "600/0/600");
}

TEST_F(Clearing, Case30AnUnknownCardOrAnotherCurrencyGoesToSuspense) {
  Presentment stray = force_post(100);
  stray.card = hash(99);
  EXPECT_EQ(post(stray).doubt, Doubt::unknown_card);
  EXPECT_EQ(balance_of(ledger::Role::card_suspense, {}), -100);
  EXPECT_EQ(balance_of(ledger::Role::card_settlement, {}), 100);
  Presentment dollars = record_of(hold(100), 100);
  dollars.sale.billing = usd(2);
  EXPECT_EQ(post(dollars).doubt, Doubt::other_currency);
  EXPECT_EQ(balance_of(ledger::Role::card_suspense, account(card).tenant, base::Currency::usd), -2);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Clearing, Case31And32ARefundIsSpendableOnlyOnceCleared) {
  const Request refund = traced(make(Kind::authorization, 100, Operation::refund));
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(post(record_of(refund, 100)).rule, MatchRule::trace_id);
  EXPECT_EQ(balances(), "1100/0/1100");
  EXPECT_EQ(post(force_post(100, Operation::refund)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "1200/0/1200");
}

TEST_F(Clearing, Case33ARefundThatIsReversedOrExpiresLeavesNothing) {
  const Request undone = make(Kind::authorization, 100, Operation::refund);
  const TransactionId first = decision_on(undone).transaction;
  sent(reversal(undone));
  const TransactionId second =
      decision_on(make(Kind::authorization, 100, Operation::refund)).transaction;
  EXPECT_EQ(position(second).pending, 100);
  wait(std::chrono::days(8));
  EXPECT_EQ(position(first).status, Status::reversed);
  EXPECT_EQ(position(second).status, Status::expired);
  EXPECT_EQ(position(first).pending + position(second).pending, 0);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Clearing, ARefundNeverReleasesItsPurchasesHold) {
  Presentment refund = record_of(hold(100), 100);
  refund.sale.operation = Operation::refund;
  post(refund);
  EXPECT_EQ(balances(), "1100/100/1000");
}

TEST_F(Clearing, Case34AReversedRefundMayOverdraw) {
  const Presentment refund = force_post(100, Operation::refund);
  post(refund);
  sent(make(Kind::financial, 1100));
  EXPECT_EQ(post(reversed(refund)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "-100/0/-100");
}

TEST_F(Clearing, WhatAMessageHasPostedPostsOnlyItsDifference) {
  post(record_of(traced(make(Kind::financial, 100)), 100));
  EXPECT_EQ(balances(), "900/0/900");
  const Request sale = hold(100);
  sent(follow(Kind::financial_advice, sale, 90));
  post(record_of(sale, 40, Part::more_follow));
  EXPECT_EQ(balances(), "810/0/810");
  post(record_of(sale, 55, Part::last));
  EXPECT_EQ(balances(), "805/0/805");
}

TEST_F(Clearing, ACompletionThatComesAfterItPostsNothing) {
  const Request sale = hold(100);
  post(record_of(sale, 100));
  sent(follow(Kind::financial_advice, sale, 100));
  const Request offline = make(Kind::financial_advice, 50);
  post(record_of(offline, 50));
  sent(offline);
  EXPECT_EQ(balances(), "850/0/850");
}

TEST_F(Clearing, EachRuleIsTriedInTurn) {
  Presentment record = record_of(hold(10), 10);
  record.link_id = std::exchange(record.sale.trace_id, {});
  EXPECT_EQ(post(record).rule, MatchRule::link_id);
  record = record_of(hold(10), 10);
  record.sale.trace_id = {};
  EXPECT_EQ(post(record).rule, MatchRule::approval_code);
  record = record_of(hold(10), 10);
  record.sale.trace_id = {};
  record.sale.approval_code = {};
  EXPECT_EQ(post(record).rule, MatchRule::reference);
  record = record_of(hold(10), 10);
  record.sale.trace_id = "MCC9999991222";
  EXPECT_EQ(post(record).rule, MatchRule::none);
  EXPECT_EQ(balances(), "960/10/950");
}

TEST_F(Clearing, OfSeveralEqualHoldsNoneIsReleased) {
  Request advice;
  for (int copy = 0; copy < 2; ++copy) {
    advice = make(Kind::authorization_advice, 100);
    advice.message.approval_code = "STIP00";
    sent(advice);
  }
  Presentment record = record_of(advice, 100);
  record.sale.reference = {};
  EXPECT_EQ(post(record).doubt, Doubt::several_matches);
  EXPECT_EQ(balances(), "900/200/700");
}

TEST_F(Clearing, AHoldIsFoundUnderManyLaterEvents) {
  const Request sale = hold(100);
  for (int later = 0; later < 100; ++later) hold(1);
  EXPECT_EQ(post(record_of(sale, 100)).rule, MatchRule::trace_id);
  EXPECT_EQ(balances(), "900/100/800");
}

TEST_F(Clearing, AnOperatorMatchesAForcePostToItsHold) {
  const TransactionId sale = decision_on(purchase(100)).transaction;
  const Cleared stray = post(force_post(100));
  EXPECT_EQ(move(stray, {.transaction = sale}).value().rule, MatchRule::by_hand);
  EXPECT_EQ(balances(), "900/0/900");
  EXPECT_FALSE(move(stray, {.transaction = sale}));
}

TEST_F(Clearing, AnOperatorMovesSuspenseToACard) {
  Presentment stray = record_of(hold(100), 100);
  stray.card = hash(99);
  const CardId known = find_card(tables(), card)->id;
  EXPECT_EQ(move(post(stray), {.card = known}).value().rule, MatchRule::trace_id);
  EXPECT_EQ(balances(), "900/0/900");
  EXPECT_EQ(balance_of(ledger::Role::card_suspense, {}), 0);
}

TEST_F(Clearing, WhatWasWrittenOffIsNotCreditedAgainByItsReversal) {
  const Presentment record = force_post(100);
  EXPECT_TRUE(move(post(record), {.is_written_off = true}));
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(balance_of(ledger::Role::write_offs, account(card).tenant), -100);
  EXPECT_EQ(post(reversed(record)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(balance_of(ledger::Role::write_offs, account(card).tenant), 0);
}

TEST_F(Clearing, AWriteOffWithNoArnIsFoundByItsReversal) {
  Presentment record = force_post(100);
  record.mark.arn = 0;
  EXPECT_TRUE(move(post(record), {.is_written_off = true}));
  EXPECT_EQ(post(reversed(record)).doubt, Doubt::none);
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(balance_of(ledger::Role::write_offs, account(card).tenant), 0);
}

TEST_F(Clearing, AReversalFindsItsOriginalInPartsOrAtANewRate) {
  const auto reverse_by = [&](Presentment record, std::int64_t amount) {
    record.sale.amount = record.sale.billing = mzn(amount);
    return post(reversed(record)).rule == MatchRule::arn;
  };
  const Presentment record = record_of(hold(100), 100);
  post(record);
  EXPECT_TRUE(reverse_by(record, 40));
  EXPECT_TRUE(reverse_by(record, 63));
  EXPECT_EQ(balances(), "1003/0/1003");
  const Presentment lost = force_post(100);
  EXPECT_TRUE(move(post(lost), {.is_written_off = true}));
  EXPECT_TRUE(reverse_by(lost, 125));
  EXPECT_EQ(balances(), "1003/0/1003");
  EXPECT_EQ(balance_of(ledger::Role::write_offs, account(card).tenant), 25);
  const Presentment third = force_post(100);
  post(third);
  EXPECT_FALSE(reverse_by(third, 126));
}

TEST_F(Clearing, ARefundThatMayHaveBeenCreditedIsFlagged) {
  const Request refund = traced(make(Kind::financial, 100, Operation::refund));
  EXPECT_EQ(post(force_post(99, Operation::refund)).doubt, Doubt::none);
  EXPECT_EQ(post(force_post(100, Operation::refund)).doubt, Doubt::refunded_before);
  for (const Doubt doubt : {Doubt::none, Doubt::cleared_before}) {
    Presentment record = record_of(refund, 100);
    record.sale.trace_id = {};
    EXPECT_EQ(post(record).doubt, doubt);
  }
  EXPECT_EQ(post(force_post(100, Operation::refund)).doubt, Doubt::none);
  EXPECT_EQ(post(record_of(traced(make(Kind::financial, 10, Operation::refund)), 13)).doubt,
            Doubt::large_excess);
}

TEST_F(Clearing, AnApprovalCodeAloneDoesNotMatchAnotherShopsSale) {
  Request cash = make(Kind::financial, 100);
  cash.message.merchant_id = "ATM";
  Presentment record = force_post(7);
  record.sale.merchant_id = "SHOP";
  record.sale.approval_code = traced(cash).message.approval_code;
  EXPECT_EQ(post(record).doubt, Doubt::no_authorization);
  EXPECT_EQ(balances(), "893/0/893");
}

}  // namespace
}  // namespace issuing
