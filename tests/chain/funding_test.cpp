#include <random>

#include "tests/chain/funded_card.hpp"

namespace chain {
namespace {

using issuing::Kind;
using issuing::Reason;
using issuing::Request;
using ledger::Role;

TEST(Rate, Hazard36AHoldRoundsUpWithItsSpreadAndARefundDownWithout) {
  const Rate rate{parse_price("63,91", base::Currency::mzn).value_or(1), 100};
  // 100.00 / 63.91 is 1.56470036, and with 1% more 1.58034736.
  EXPECT_EQ(rate.tokens_for(10'000), 1'580'348);
  EXPECT_EQ(rate.tokens_back_for(10'000), 1'564'700);
  EXPECT_EQ(rate.fiat_for(1'580'348), 10'000);
  EXPECT_EQ(rate.fiat_for(1'580'347), 9'999);
  EXPECT_EQ((Rate{1, 2000}.tokens_for(base::max_amount)), base::max_amount);
  EXPECT_EQ(format_price(rate.price, base::Currency::mzn), "63.91");
  for (const char* bad : {"", "0", ".5", "-1", "1.000000001", "1e3", "99999999"}) {
    EXPECT_EQ(parse_price(bad, base::Currency::mzn), std::nullopt) << bad;
  }
}

class Prepaid : public FundedCard {
 protected:
  Prepaid() : vault(enrol_as(Strategy::prepaid)) { deposit(1000 * units); }

  bool withdraws(std::int64_t amount) {
    bool is_ordered = false;
    run([&](tables::Step& step) { is_ordered = withdraw(own(), vault, amount, step).has_value(); });
    return is_ordered;
  }

  SourceId vault;
};

TEST_F(Prepaid, APurchaseIsCollectedAtTheRateOfItsHold) {
  const Request sale = paid(purchase(600));
  EXPECT_EQ(pay(purchase(401)), Reason::insufficient_funds);
  EXPECT_EQ(last_notice().tokens, units);
  set_rate({2'500'000'000, 0});
  present(sale, 500);
  EXPECT_EQ(balances(), "-500/0/-500");
  settle();
  EXPECT_EQ(balances(), "0/0/0");
  EXPECT_EQ(tokens_in(Role::offramp), 500 * units);
  EXPECT_EQ(tokens_in(Role::vaults), 500 * units);
}

TEST_F(Prepaid, OnlyWhatNoHoldNeedsIsWithdrawn) {
  const Request sale = paid(purchase(600));
  EXPECT_FALSE(withdraws(400 * units + 1));
  EXPECT_TRUE(withdraws(400 * units));
  EXPECT_EQ(pay(purchase(1)), Reason::insufficient_funds);
  sent(reversal(sale));
  EXPECT_TRUE(withdraws(600 * units));
  settle();
  EXPECT_EQ(tokens_in(Role::vaults), 0);
}

TEST_F(Prepaid, Hazard14WhatIsBeingCollectedIsCountedOnce) {
  present(paid(purchase(600)), 600);
  EXPECT_EQ(current().unpromised(), 400 * units);
  send_lane(Lane::settlement);
  EXPECT_EQ(current().unpromised(), 400 * units);
  finalize();
  EXPECT_EQ(current().unpromised(), 400 * units);
}

TEST_F(Prepaid, Hazard33ADepositCountsOnceConfirmedAndAnOutflowAtOnce) {
  mine({transfer(elsewhere, address_of(vault), 50)});
  EXPECT_EQ(current().unpromised(), 1000 * units);
  confirm_all();
  EXPECT_EQ(current().unpromised(), 1000 * units + 50);
  mine({transfer(address_of(vault), elsewhere, 7)});
  EXPECT_EQ(current().unpromised(), 1000 * units + 43);
  reorganize();
  EXPECT_EQ(current().unpromised(), 1000 * units);
}

TEST_F(Prepaid, Hazard29AForcePostTakesOnlyWhatIsFreeAndTheRestBlocksTheCard) {
  const Request sale = paid(purchase(600));
  sent(make(Kind::authorization_advice, 5000));
  present(purchase(300), 300);
  present(sale, 600);
  settle();
  EXPECT_EQ(purse().debt(), 300);
  EXPECT_EQ(last_notice().type, NoticeType::debt);
  EXPECT_EQ(pay(purchase(1)), Reason::debt_unpaid);
  deposit(310 * units);
  EXPECT_EQ(pay(purchase(1)), Reason::debt_unpaid);
  settle();
  EXPECT_EQ(last_notice().type, NoticeType::debt_paid);
  EXPECT_EQ(tokens_in(Role::offramp), 900 * units);
  paid(purchase(10));
}

TEST_F(Prepaid, Hazard29ARestaurantsHoldHasRoomForATip) {
  Request meal = purchase(500);
  meal.message.merchant_category = 5812;
  paid(meal);
  EXPECT_TRUE(withdraws(400 * units));
  EXPECT_FALSE(withdraws(1));
  present(meal, 600);
  settle();
  EXPECT_EQ(balances(), "0/0/0");
}

TEST_F(Prepaid, Hazard37ARefundWaitsForTheNetworksCredit) {
  const Request refund = paid(make(Kind::financial, 100, issuing::Operation::refund));
  settle();
  EXPECT_EQ(tokens_in(Role::refund_fund), 0);
  present(refund, 100);
  settle();
  EXPECT_EQ(tokens_in(Role::refund_fund), -100 * units);
  EXPECT_EQ(balances(), "0/0/0");
  EXPECT_EQ(current().unpromised(), 1100 * units);
}

TEST_F(Prepaid, AReversalGoesBackAsItCameAndAQuickOneNeverLeaves) {
  sent(reversal(paid(make(Kind::financial, 100))));
  EXPECT_EQ(send_lane(Lane::settlement), 0U);
  set_rate({5'000'000'000, 1000});
  const Request sale = paid(make(Kind::financial, 100));
  send_lane(Lane::settlement);
  set_rate({9'000'000'000, 0});
  sent(reversal(sale));
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 110 * units);
  EXPECT_EQ(current().unpromised(), 1000 * units);
}

TEST_F(Prepaid, Hazard34AnOldHeadOrRateDeclines) {
  store.now += std::chrono::seconds(16);
  EXPECT_EQ(pay(purchase(1)), Reason::funding_unavailable);
  mine();
  paid(purchase(1));
  store.now += std::chrono::days(1);
  mine();
  EXPECT_EQ(pay(purchase(1)), Reason::rate_stale);
}

TEST_F(Prepaid, Hazard17AHoldThatCouldOutlastAnExitIsDeclined) {
  policy.clearing_margin = std::chrono::days(39);
  start(0);
  EXPECT_EQ(pay(purchase(1)), Reason::funding_stopped);
  policy.clearing_margin = std::chrono::days(38);
  start(0);
  paid(purchase(1));
}

TEST_F(Prepaid, AnUpgradeKeepsItsOpenHolds) {
  const Request before = paid(purchase(600));
  enrol_as(Strategy::escrow);
  paid(purchase(5000));
  present(before, 600);
  settle();
  EXPECT_EQ(tokens_in(Role::vaults), 400 * units);
  EXPECT_EQ(tokens_in(Role::escrow), 5000 * units);
}

TEST_F(Prepaid, WhatIsLeftAfterAnUpgradePaysADebtBeforeItIsWithdrawn) {
  enrol_as(Strategy::escrow);
  present(purchase(100), 100);
  send_lane(Lane::hold, Cause::no_funds);
  finalize();
  EXPECT_FALSE(withdraws(1));
  run([&](tables::Step& step) { collect_debt(own(), account(card).id, {}, step); });
  settle();
  EXPECT_TRUE(withdraws(900 * units));
}

TEST_F(Prepaid, ADebtIsNotSoughtInAFrozenVault) {
  mine({{.kind = LogKind::blacklisted, .account = address_of(vault)}});
  enrol_as(Strategy::prepaid);
  present(purchase(10), 10);
  EXPECT_EQ(send_lane(Lane::settlement), 0U);
  deposit(50 * units);
  settle();
  EXPECT_EQ(current().balance, 40 * units);
}

TEST_F(Prepaid, ARefusedWithdrawalFreesItsMoney) {
  EXPECT_TRUE(withdraws(1000 * units));
  present(purchase(10), 10);
  send_lane(Lane::settlement, Cause::refused);
  settle();
  EXPECT_EQ(current().unpromised(), 990 * units);
  EXPECT_EQ(purse().debt(), 0);
}

TEST_F(Prepaid, Hazard18SettlementWaitsForAStrayThatIsNotFinal) {
  mine({{.kind = LogKind::order_done, .id = {1}, .amount = 1, .order = OrderKind::collect}});
  EXPECT_GT(own().chains.at(id).settles_from, own().watches.at({id}).final.number);
  finalize();
  EXPECT_EQ(own().chains.at(id).settles_from, own().watches.at({id}).final.number);
}

TEST_F(Prepaid, ARefusedCollectionCanBeHurried) {
  paid(make(Kind::financial, 100));
  send_lane(Lane::settlement, Cause::refused);
  finalize();
  EXPECT_EQ(send_lane(Lane::settlement), 0U);
  const ledger::AccountId wallet = account(card).id;
  const auto postponed = postponed_orders(store.stored, wallet, store.now);
  run([&](tables::Step& step) { collect_debt(own(), wallet, postponed, step); });
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 100 * units);
}

TEST_F(Prepaid, ARefusedRefundFollowsItsHolderToANewSource) {
  present(make(Kind::none, 30, issuing::Operation::refund), 30);
  send_lane(Lane::settlement, Cause::refused);
  enrol_as(Strategy::prepaid);
  store.now += std::chrono::minutes(1);
  send_lane(Lane::settlement, Cause::refused);
  settle();
  EXPECT_EQ(current().balance, 30 * units);
  EXPECT_EQ(balances(), "0/0/0");
}

TEST_F(Prepaid, AReversalEndsTheDebtOfARefusedCollection) {
  const Request sale = paid(make(Kind::financial, 100));
  send_lane(Lane::settlement, Cause::refused);
  finalize();
  EXPECT_EQ(purse().debt(), 100);
  sent(reversal(sale));
  EXPECT_EQ(purse().debt() + purse().collecting, 0);
}

TEST_F(Prepaid, ABackOfficePostingIsCollectedAndACustomersTransferRefused) {
  const ledger::Account wallet = account(card);
  run([&](tables::Step& step) {
    wallets::Order order{
        .flow = wallets::Flow::transfer,
        .from = wallet.id,
        .to =
            system_account(own().ledger, {wallet.tenant, Role::adjustments, wallet.currency}, step),
        .amount = 30,
        .is_forced = true};
    EXPECT_FALSE(make_transfer(tables().wallets, order, step));
    order.flow = wallets::Flow::manual;
    EXPECT_TRUE(make_transfer(tables().wallets, order, step));
  });
  EXPECT_TRUE(store.stored.find<wallets::StirredMirror>({wallet.id}));
  run([&](tables::Step& step) { follow_transfers(own(), wallet.id, step); });
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 30 * units);
}

TEST_F(Prepaid, TheOfframpsPaymentBooksTheGain) {
  present(paid(purchase(600)), 600);
  settle();
  const AtOfframp::Key key{id, account(card).tenant, base::Currency::mzn};
  run([&](tables::Step& step) {
    EXPECT_FALSE(enter_offramp_payment(own(), key, 601 * units, 601, step));
    EXPECT_FALSE(enter_offramp_payment(own(), key, 300 * units, 3000, step));
    const auto made = enter_offramp_payment(own(), key, 300 * units, 305, step).value();
    EXPECT_EQ(step.at(own().offramp_payments, made).gain, 5);
  });
  EXPECT_EQ(tokens_in(Role::offramp), 300 * units);
}

class Escrow : public FundedCard {
 protected:
  Escrow() { enrol_as(Strategy::escrow); }
};

TEST_F(Escrow, Hazard19OnlyAReceiptApproves) {
  EXPECT_EQ(send(referred(purchase(100))), Reason::funding_unavailable);
  EXPECT_EQ(send_lane(Lane::hold), 0U);
  const Request sale = referred(purchase(100));
  send_lane(Lane::hold, Cause::no_funds, 77);
  EXPECT_EQ(send(sale), Reason::insufficient_funds);
  EXPECT_EQ(last_notice().tokens, 77);
  paid(purchase(100));
  settle();
  EXPECT_EQ(tokens_in(Role::escrow), 100 * units);
}

TEST_F(Escrow, Hazard21AReversalOvertakesTheHoldAndARepeatWaits) {
  const Request sale = purchase(100);
  const Request waiting = referred(sale);
  EXPECT_TRUE(decision_on(sale).repeat);
  EXPECT_EQ(send_lane(Lane::hold), 1U);
  send(reversal(sale));
  EXPECT_EQ(send(waiting), Reason::already_reversed);
  finalize();
  EXPECT_EQ(tokens_in(Role::escrow), 100 * units);
  settle();
  EXPECT_EQ(tokens_in(Role::escrow), 0);
}

TEST_F(Escrow, Hazard22AnExpiredHoldGoesBackAndItsLateClearingIsHeldAnew) {
  const Request sale = paid(purchase(100));
  wait(std::chrono::days(8));
  settle();
  EXPECT_EQ(tokens_in(Role::escrow), 0);
  set_rate({1'000'000'000, 0});
  present(sale, 100);
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 100 * units);
}

TEST_F(Escrow, Hazard23AClearingAfterAReclaimIsADebt) {
  const Request sale = paid(purchase(100));
  settle();
  const Word hold = onchain_id(own().chains.at(id), {own().orders.last_kept_number()});
  present(sale, 100);
  mine({{.kind = LogKind::reclaimed, .id = hold, .amount = 100 * units}});
  finalize();
  send_lane(Lane::hold, Cause::no_allowance);
  finalize();
  EXPECT_EQ(purse().unpaid, 100);
  EXPECT_EQ(send_lane(Lane::hold) + send_lane(Lane::settlement), 0U);
}

TEST_F(Escrow, Hazard29AForcePostTakesWhatTheHolderHasAndTheRestIsADebt) {
  present(purchase(100), 100);
  send_lane(Lane::hold, Cause::no_funds, 30 * units - 1);
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 70 * units);
  EXPECT_EQ(purse().debt(), 30);
}

TEST_F(Escrow, Hazard32AHoldThatAReorganizationUndoesIsTakenAgain) {
  const Request sale = paid(purchase(100));
  present(sale, 100);
  reorganize();
  replay_last(Cause::expired);
  EXPECT_EQ(send_lane(Lane::settlement), 0U);
  EXPECT_EQ(send_lane(Lane::hold), 1U);
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 100 * units);
}

TEST_F(Escrow, Hazard32WhatIsNotFinalIsCapped) {
  policy.max_unfinal = 150 * units;
  start(0);
  paid(purchase(100));
  EXPECT_EQ(pay(purchase(51)), Reason::funding_unavailable);
  finalize();
  paid(purchase(150));
}

TEST_F(Escrow, Hazard31AStuckLaneDeclinesAtOnce) {
  run([&](tables::Step& step) { set_stuck(own(), {id, Lane::hold}, true, step); });
  EXPECT_EQ(send(purchase(1)), Reason::funding_unavailable);
}

TEST_F(Escrow, IncrementsAndPartsCostWhatTheWholeWould) {
  set_rate({6'391'000'000, 100});
  const Request sale = paid(purchase(7000));
  paid(follow(Kind::authorization, sale, 4000));
  for (int part = 0; part < 3; ++part) present(sale, 3333, issuing::Part::more_follow);
  present(sale, 1, issuing::Part::last);
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 1'580'348);
  EXPECT_EQ(tokens_in(Role::escrow), 0);
}

TEST_F(FundedCard, AMakersHoldThatIsConfirmedTooLateIsReleased) {
  enrol_as(Strategy::maker);
  EXPECT_EQ(send(referred(purchase(100))), Reason::funding_unavailable);
  answer_as_maker(MakerAnswer::confirmed);
  const Order release = answer_as_maker(MakerAnswer::confirmed).at(0).order;
  EXPECT_EQ(std::tuple(release.kind, release.standing), std::tuple(OrderKind::release, 0));
}

TEST_F(FundedCard, AMakerKeepsItsHoldUntilTheMoneyHasGone) {
  enrol_as(Strategy::maker);
  present(paid(purchase(100)), 80);
  EXPECT_EQ(answer_as_maker(MakerAnswer::confirmed).at(0).order.standing, 80 * units);
  send_lane(Lane::settlement);
  EXPECT_TRUE(answer_as_maker(MakerAnswer::confirmed).empty());
  finalize();
  EXPECT_EQ(answer_as_maker(MakerAnswer::confirmed).at(0).order.standing, 0);
}

TEST_F(FundedCard, AMakerKeepsItsHoldForAsLongAsTheTokenRefuses) {
  enrol_as(Strategy::maker);
  present(paid(purchase(100)), 100);
  for (int hour = 0; hour < 20; ++hour, store.now += std::chrono::hours(1)) {
    EXPECT_EQ(send_lane(Lane::settlement, Cause::refused), 1U);
    finalize();
    EXPECT_TRUE(answer_as_maker(MakerAnswer::confirmed).empty());
  }
  settle();
  EXPECT_EQ(tokens_in(Role::offramp), 100 * units);
}

class AnyStrategy : public FundedCard, public testing::WithParamInterface<Strategy> {};

TEST_P(AnyStrategy, InAnyOrderTheHolderPaysExactlyWhatHasPosted) {
  enrol_as(GetParam());
  if (is_guarded(GetParam())) deposit(1'000'000 * units);
  std::mt19937 random(static_cast<unsigned>(GetParam()));
  std::vector<Request> open;
  std::vector<Request> posted;
  std::int64_t spent = 0;
  const auto take = [&](std::vector<Request>& from) {
    std::swap(from[random() % from.size()], from.back());
    const Request one = from.back();
    from.pop_back();
    return one;
  };
  for (int turn = 0; turn < 400; ++turn) {
    const auto amount = static_cast<std::int64_t>(1 + random() % 500);
    switch (random() % 10) {
      case 0: open.push_back(paid(purchase(amount))); break;
      case 1: open.push_back(sent(make(Kind::authorization_advice, amount))); break;
      case 2:
        posted.push_back(paid(make(Kind::financial, amount)));
        spent += amount;
        break;
      case 3:
        present(open.empty() ? purchase(amount) : take(open), amount);
        spent += amount;
        break;
      case 4:
        if (!open.empty()) sent(reversal(take(open)));
        break;
      case 5:
        if (!posted.empty()) spent -= sent(reversal(take(posted))).message.amount.minor_units;
        break;
      case 6:
        present(make(Kind::none, amount, issuing::Operation::refund), amount);
        spent -= amount;
        break;
      case 7: send_lane(Lane::settlement, random() % 4 == 0 ? Cause::reverted : Cause::none); break;
      case 8: send_lane(Lane::hold); break;
      default: finalize();
    }
  }
  for (const Request& sale : open) sent(reversal(sale));
  finalize();
  store.now += std::chrono::hours(1);
  settle();
  EXPECT_EQ(balances(), "0/0/0");
  EXPECT_EQ(tokens_in(Role::offramp) + tokens_in(Role::refund_fund), spent * units);
  EXPECT_EQ(tokens_in(Role::escrow) + current().reserved, 0);
  EXPECT_EQ(own().exposures.at({id}).open_orders, 0);
}

INSTANTIATE_TEST_SUITE_P(Funding, AnyStrategy,
                         testing::Values(Strategy::prepaid, Strategy::escrow, Strategy::cosigner,
                                         Strategy::maker),
                         [](const auto& one) { return std::string(name_of(one.param)); });

}  // namespace
}  // namespace chain
