#include <gmock/gmock.h>

#include "issuing/rules_reports.hpp"
#include "risk/rulebook.hpp"
#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

using namespace std::chrono_literals;
using risk::Per;
using risk::Period;
using testing::ElementsAre;
using RuleKind = risk::Kind;

class Rules : public Issuer {
 protected:
  Rules() { card = add_test_card(1'000'000); }

  static risk::Test at_most(std::int64_t amount, risk::Window window, std::uint32_t count = 0) {
    return {.kind = RuleKind::velocity,
            .max_amount = amount != 0 ? mzn(amount) : base::Money{},
            .max_count = count,
            .window = window};
  }

  /// For the program, unless it has a scope.
  risk::Rule drafted(risk::Rule rule) {
    const Program& program = *find_program(tables(), "default");
    rule.tenant = program.tenant;
    if (rule.scope.number == 0) rule.scope = {risk::Level::program, program.id.number};
    return rule;
  }

  risk::RuleId add(const risk::Rule& rule) {
    risk::RuleId id;
    store.run([&](auto& step) { id = create_rule(tables().risk, drafted(rule), step).value(); });
    return id;
  }

  void edit(risk::RuleId id, const std::function<void(risk::Rule&)>& change) {
    risk::Rule rule = tables().risk.rules.at(id);
    change(rule);
    store.run([&](tables::Step& step) { EXPECT_TRUE(update_rule(tables().risk, rule, step)); });
  }

  void set_zone(const std::string& name) {
    store.run([&](tables::Step& step) {
      Program program = *find_program(tables(), "default");
      program.time_zone = name;
      EXPECT_TRUE(update_program(tables(), program, step));
    });
  }

  void go_to(std::string_view time) { store.now = base::parse_instant(time).value_or(store.now); }

  Request paid_by(EntryMode mode, std::int64_t amount, base::Country country = {}) {
    Request request = purchase(amount);
    request.message.entry_mode = mode;
    request.message.merchant_country = country;
    request.message.merchant_id = "SHOP";
    return request;
  }

  static Request with_pin(Request request) {
    request.checks.pin = Check::passed_by_processor;
    return request;
  }

  /// What the first rule has counted, as a request that is too large for it sees.
  std::int64_t counted() {
    return explanation_of(purchase(999'999)).rules.at(0).finding.reading.amount;
  }

  Explanation explanation_of(const Request& request) {
    return explain(store.stored, find_transaction(store.stored, decision_on(request).transaction)
                                     .value_or(Transaction{})
                                     .last);
  }

  BacktestResult backtest(const risk::Rule& rule, base::Instant from, std::size_t events = 1000) {
    return run_backtest(store.stored, {.rule = risk::prepare(drafted(rule)).value(),
                                       .from = from,
                                       .to = base::Instant::max(),
                                       .max_events = events});
  }
};

TEST_F(Rules, ACardUnderNoRuleStoresNothingForThem) {
  add({.test = at_most(1, {Period::day}), .scope = {risk::Level::card, 1}});
  const auto event = store.stored.at<CardEvent>({decision_on(purchase(5)).transaction.number});
  EXPECT_EQ(event.answer.reason, Reason::approved);
  EXPECT_FALSE(tables::shape::is_present(event.rules));
  store.stored.all<risk::Counters>([](const risk::Counters&) { ADD_FAILURE(); });
  EXPECT_EQ(explain(store.stored, event).stage, RulesStage::no_rules);
}

TEST_F(Rules, NeverDeclineAnAdviceOrACreditButCountAdvices) {
  add({.test = at_most(100, {Period::day})});
  EXPECT_EQ(send(make(Kind::financial_advice, 150)), Reason::advice_accepted);
  EXPECT_EQ(send(make(Kind::financial, 500, Operation::refund)), Reason::approved);
  EXPECT_EQ(send(purchase(1)), Reason::over_amount_limit);
  EXPECT_EQ(counted(), 150);
}

TEST_F(Rules, AnIncrementIsNoSecondPaymentButMakesANewTotal) {
  add({.test = at_most(0, {Period::day}, 1)});
  add({.test = {RuleKind::amount_limit, mzn(100)}});
  const Request first = sent(purchase(60));
  EXPECT_EQ(send(follow(Kind::authorization, first, 41)), Reason::over_amount_limit);
  EXPECT_EQ(send(follow(Kind::authorization, first, 40)), Reason::approved);
  EXPECT_EQ(send(purchase(1)), Reason::over_count_limit);
  sent(reversal(first, 10));
  EXPECT_EQ(send(purchase(1)), Reason::over_count_limit);
  sent(reversal(first));
  EXPECT_EQ(send(purchase(1)), Reason::approved);
}

TEST_F(Rules, CountersFollowEveryChangeOfATotal) {
  add({.test = at_most(5000, {Period::month})});
  const Request hotel = sent(purchase(1000));
  sent(follow(Kind::financial_advice, hotel, 700));
  EXPECT_EQ(counted(), 700);
  const Request forgotten = sent(purchase(300));
  store.restart();
  EXPECT_EQ(counted(), 1000);
  wait(8 * 24h);
  EXPECT_EQ(counted(), 700);
  sent(follow(Kind::financial_advice, forgotten, 350));
  EXPECT_EQ(counted(), 1050);

  card = add_test_card(40);
  Request partial = purchase(100);
  partial.message.takes_partial_approval = true;
  EXPECT_EQ(send(partial), Reason::partly_approved);
  EXPECT_EQ(counted(), 40);
}

TEST_F(Rules, AReversalGivesBackOnlyWhereItWasCounted) {
  const Request before_the_rule = sent(purchase(50));
  const risk::RuleId rule = add({.test = at_most(500, {Period::day})});
  const Request yesterdays = sent(purchase(100));
  sent(reversal(before_the_rule));
  EXPECT_EQ(counted(), 100);
  store.now += 24h;
  sent(follow(Kind::authorization, yesterdays, 30));
  sent(purchase(200));
  sent(reversal(yesterdays, 120));
  EXPECT_EQ(counted(), 220);
  sent(reversal(yesterdays));
  EXPECT_EQ(counted(), 200);

  edit(rule, [](risk::Rule& one) { one.test.max_amount = mzn(600); });
  edit(rule, [](risk::Rule& one) { one.mode = risk::Mode::off; });
  sent(purchase(700));
  edit(rule, [](risk::Rule& one) { one.mode = risk::Mode::active; });
  EXPECT_EQ(counted(), 900);
  edit(rule, [](risk::Rule& one) { one.test.window = {Period::week}; });
  EXPECT_EQ(counted(), 0);
}

TEST_F(Rules, ADayEndsAtTheProgramsMidnight) {
  add({.test = at_most(0, {Period::day}, 1)});
  // Maputo is two hours ahead of UTC. Lisbon's 29 March 2026 has 23 hours.
  for (const auto& [zone, start, end] :
       {std::tuple{"Africa/Maputo", "2026-03-14T22:00:00Z", "2026-03-15T22:00:00Z"},
        std::tuple{"Europe/Lisbon", "2026-03-29T00:00:00Z", "2026-03-29T23:00:00Z"}}) {
    set_zone(zone);
    go_to(start);
    EXPECT_EQ(send(purchase(1)), Reason::approved) << zone;
    store.restart();
    go_to(end);
    store.now -= 1us;
    EXPECT_EQ(send(purchase(1)), Reason::over_count_limit) << zone;
    go_to(end);
    EXPECT_EQ(send(purchase(1)), Reason::approved) << zone;
  }
}

TEST_F(Rules, ACustomersCardsShareACounter) {
  const hsm::Fingerprint other = add_test_card(1000);
  const hsm::Fingerprint strangers = add_test_card(1000);
  const auto own = [&](wallets::CustomerId customer) {
    store.run([&](tables::Step& step) {
      for (const hsm::Fingerprint& one : {card, other}) {
        Card row = *find_card(tables(), one);
        row.customer = customer;
        step.put(tables().cards, row);
      }
    });
  };
  own({7});
  add({.test = at_most(100, {Period::day}), .scope = {risk::Level::customer, 7}});
  sent(purchase(70));
  Request next = purchase(31);
  next.card = other;
  EXPECT_EQ(send(next), Reason::over_amount_limit);
  next.card = strangers;
  EXPECT_EQ(send(next), Reason::approved);
  own({});
}

TEST_F(Rules, ACashRuleSeesOnlyTheCash) {
  add({.test = at_most(100, {Period::day}), .filter = {.with = risk::trait::cash}});
  Request cashback = make(Kind::authorization, 560, Operation::cashback);
  cashback.message.cashback = 60;
  sent(cashback);
  sent(purchase(900));
  Request tokens = purchase(41);
  tokens.message.merchant_category = 6051;
  EXPECT_EQ(send(tokens), Reason::over_amount_limit);
  EXPECT_EQ(send(make(Kind::financial, 41, Operation::quasi_cash)), Reason::over_amount_limit);
  EXPECT_EQ(send(make(Kind::financial, 40, Operation::cash)), Reason::approved);
  sent(reversal(cashback, 500));
  EXPECT_EQ(send(make(Kind::financial, 61, Operation::cash)), Reason::over_amount_limit);
  EXPECT_EQ(send(make(Kind::financial, 60, Operation::cash)), Reason::approved);
}

TEST_F(Rules, APumpIsJudgedByWhatIsHeldForIt) {
  set_policy({.fuel_holds = {mzn(3000)}});
  add({.test = {RuleKind::amount_limit, mzn(2999)}});
  Request pump = purchase(100);
  pump.message.merchant_category = 5542;
  EXPECT_EQ(explanation_of(pump).rules.at(0).sentence,
            "The amount is MZN 30.00, over the limit of MZN 29.99.");
}

TEST_F(Rules, WhatCannotBeComparedIsNotLetThrough) {
  using base::Country;
  const risk::RuleId limit = add({.test = {RuleKind::amount_limit, usd(1000)}});
  EXPECT_EQ(send(purchase(1)), Reason::over_amount_limit);
  edit(limit, [](risk::Rule& one) { one.filter.wallet_currencies = {{base::Currency::usd}}; });
  add({.filter = {.countries = {{Country::mz}, true}}});
  EXPECT_EQ(send(paid_by(EntryMode::stripe, 1, Country::mz)), Reason::approved);
  EXPECT_EQ(send(paid_by(EntryMode::stripe, 1, Country::za)), Reason::not_permitted);
  EXPECT_EQ(send(paid_by(EntryMode::stripe, 1)), Reason::not_permitted);
}

TEST_F(Rules, APinIsAskedForOnlyWhenItWouldHelp) {
  add({.test = {RuleKind::pin_above, mzn(100)}});
  add({.test = {RuleKind::amount_limit, mzn(500)}});
  EXPECT_EQ(send(paid_by(EntryMode::contactless, 100)), Reason::approved);
  EXPECT_EQ(send(paid_by(EntryMode::contactless, 101)), Reason::pin_required);
  EXPECT_EQ(send(with_pin(paid_by(EntryMode::contactless, 101))), Reason::approved);
  EXPECT_EQ(send(paid_by(EntryMode::ecommerce, 101)), Reason::approved);
  EXPECT_EQ(send(paid_by(EntryMode::contactless, 501)), Reason::over_amount_limit);
}

TEST_F(Rules, TapsAreCountedFromTheLastPin) {
  add({.test = {RuleKind::pin_after_taps, mzn(100), 2}});
  const auto tap = [&](std::int64_t amount) { return paid_by(EntryMode::contactless, amount); };
  const Request early = sent(tap(60));
  EXPECT_EQ(send(tap(41)), Reason::pin_required);
  sent(tap(1));
  sent(paid_by(EntryMode::ecommerce, 500));
  wait(48h);
  EXPECT_EQ(send(tap(1)), Reason::pin_required);
  sent(with_pin(paid_by(EntryMode::chip, 500)));
  const Request late = sent(tap(100));
  sent(reversal(early));
  EXPECT_EQ(send(tap(1)), Reason::pin_required);
  sent(reversal(late));
  EXPECT_EQ(send(tap(100)), Reason::approved);
}

TEST_F(Rules, ABurstOfSmallOrFailedAttemptsStopsTheCard) {
  add({.test = {RuleKind::card_testing, {}, 3, mzn(10), {.seconds = 60}}});
  EXPECT_EQ(send(purchase(0)), Reason::verified);
  sent(purchase(10));
  sent(purchase(11));
  Request guess = purchase(500);
  guess.expiry = 3001;
  EXPECT_EQ(send(guess), Reason::expiry_mismatch);
  store.now += 30s;
  EXPECT_EQ(send(purchase(500)), Reason::suspected_fraud);
  store.now += 30s;
  EXPECT_EQ(send(purchase(500)), Reason::approved);
}

TEST_F(Rules, ABurstAtAMerchantStopsItsSmallPaymentsOnEveryCard) {
  add({.test = {RuleKind::card_testing, {}, 2, mzn(10), {.seconds = 60}, Per::merchant}});
  for (const Reason expected : {Reason::approved, Reason::approved, Reason::suspected_fraud}) {
    card = add_test_card(1000);
    EXPECT_EQ(send(paid_by(EntryMode::ecommerce, 5)), expected);
  }
  EXPECT_EQ(send(paid_by(EntryMode::ecommerce, 11)), Reason::approved);
  Request elsewhere = paid_by(EntryMode::ecommerce, 5);
  elsewhere.message.merchant_id = "OTHER";
  EXPECT_EQ(send(elsewhere), Reason::approved);
}

TEST_F(Rules, ACardIsNotInTwoCountriesAtOnce) {
  using base::Country;
  add({.test = {.kind = RuleKind::two_countries, .window = {.seconds = 1800}}});
  sent(paid_by(EntryMode::chip, 1, Country::mz));
  store.now += 1799s;
  sent(paid_by(EntryMode::ecommerce, 1, Country::za));
  sent(paid_by(EntryMode::chip, 1));
  const RuleOutcome abroad = explanation_of(paid_by(EntryMode::stripe, 1, Country::za)).rules.at(0);
  EXPECT_EQ(abroad.reason, Reason::suspected_fraud);
  EXPECT_EQ(abroad.sentence,
            "The card was used in MZ 1799 s before this use in ZA, and 30m must pass.");
  store.now += 1s;
  EXPECT_EQ(send(paid_by(EntryMode::stripe, 1, Country::za)), Reason::approved);
  EXPECT_EQ(send(paid_by(EntryMode::chip, 1, Country::mz)), Reason::suspected_fraud);
}

TEST_F(Rules, AnAdviceDoesNotSayWhereTheCardIsNow) {
  add({.test = {.kind = RuleKind::two_countries, .window = {.seconds = 3600}}});
  sent(paid_by(EntryMode::chip, 1, base::Country::mz));
  Request advice = paid_by(EntryMode::chip, 1, base::Country::za);
  advice.message.name.kind = Kind::financial_advice;
  sent(advice);
  EXPECT_EQ(send(paid_by(EntryMode::chip, 1, base::Country::mz)), Reason::approved);
}

TEST_F(Rules, OnceCardTestingIsSuspectedAWrongCvv2LooksLikeTheRightOne) {
  add({.test = {.kind = RuleKind::card_testing,
                .max_count = 2,
                .small_amount = mzn(1),
                .window = {.seconds = 600}}});
  const auto guess = [&](Check cvv2) {
    Request request = purchase(50);
    request.checks.cvv2 = cvv2;
    return send(request);
  };
  for (int tries = 0; tries < 2; ++tries)
    EXPECT_EQ(guess(Check::failed_by_processor), Reason::cvv2_wrong);
  EXPECT_EQ(guess(Check::failed_by_processor), Reason::suspected_fraud);
  EXPECT_EQ(guess(Check::passed_by_processor), Reason::suspected_fraud);
}

TEST_F(Rules, CashIsCashHoweverItIsSent) {
  add({.test = {.kind = RuleKind::pin_above, .max_amount = mzn(100)},
       .filter = {.with = risk::trait::cash}});
  for (const Operation operation : {Operation::cash, Operation::cashback}) {
    Request request = paid_by(EntryMode::manual, 500);
    request.message.operation = operation;
    request.message.merchant_category = 6011;
    request.message.cashback = operation == Operation::cashback ? 1 : 0;
    EXPECT_EQ(send(request), Reason::pin_required);
  }
}

TEST_F(Rules, AnExplanationOutlivesItsRules) {
  const risk::RuleId shadow =
      add({.mode = risk::Mode::shadow, .test = at_most(0, {.seconds = 3600}, 1)});
  add({.filter = {.with = risk::trait::online}});
  const risk::RuleId daily = add({.test = at_most(1000, {Period::day})});
  sent(purchase(300));
  sent(purchase(400));
  const EventId id{decision_on(purchase(301)).transaction.number};
  edit(daily, [](risk::Rule& one) { one.test.max_amount = mzn(9000); });
  store.run([&](tables::Step& step) { delete_rule(tables().risk, shadow, step); });
  store.restart();

  const auto event = store.stored.at<CardEvent>(id);
  EXPECT_EQ(event.answer.reason, Reason::over_amount_limit);
  EXPECT_EQ(event.rules.declined_by, daily);
  std::vector<std::string> sentences;
  for (const auto& one : explain(store.stored, event).rules) sentences.push_back(one.sentence);
  EXPECT_THAT(sentences,
              ElementsAre("This is payment 3 in the last 1h, over the limit of 1.",
                          "The rule is only about online payments.",
                          "MZN 7.00 today and MZN 3.01 now make MZN 10.01, over the limit of "
                          "MZN 10.00."));
  set_status(CardStatus::frozen);
  EXPECT_EQ(explanation_of(purchase(1)).stage, RulesStage::declined_earlier);
}

TEST_F(Rules, ABacktestWarmsUpAndCountsNothingThatItWouldDecline) {
  sent(purchase(90));  // Too long ago.
  store.now += 2h;
  const Request warm = sent(purchase(60));
  const base::Instant from = store.now += 10min;
  const Request too_much = sent(purchase(50));
  sent(follow(Kind::financial_advice, too_much, 55));
  sent(purchase(40));
  sent(reversal(warm, 30));
  sent(purchase(30));
  const EventId last{decision_on(purchase(1)).transaction.number};
  EXPECT_EQ(send(purchase(2'000'000)), Reason::insufficient_funds);

  const risk::Test hourly = at_most(100, {.seconds = 3600});
  const risk::Scope own{risk::Level::card, find_card(tables(), card)->id.number};
  for (const risk::Scope scope : {risk::Scope{}, own}) {
    BacktestResult result = backtest({.test = hourly, .scope = scope}, from);
    EXPECT_EQ(result.approved.count, 4U);
    EXPECT_EQ(result.would_decline.amounts[base::Currency::mzn], 51);
    EXPECT_EQ(result.already_declined, 1U);
    ASSERT_EQ(result.declines.size(), 2U);
    EXPECT_EQ(result.declines[1].event, last);
    EXPECT_EQ(result.events_read, 8U);
    EXPECT_EQ(result.stopped_at, std::nullopt);
    EXPECT_EQ(backtest({.test = hourly, .scope = scope}, from, 2).stopped_at, from);
  }
}

/// Keeps every rise of every payment, and adds them up each time.
struct NaiveVelocity {
  struct Rise {
    base::Instant at;
    std::int64_t amount = 0;
  };
  struct Payment {
    Request request;
    std::vector<Rise> rises;
    std::int64_t total = 0;

    void move_to(std::int64_t next, base::Instant now) {
      if (next > total) rises.push_back({now, next - total});
      for (std::int64_t owed = total - next; owed > 0;) {
        const std::int64_t given = std::min(owed, rises.back().amount);
        owed -= given;
        rises.back().amount -= given;
        if (rises.back().amount == 0) rises.pop_back();
      }
      total = next;
    }
  };

  [[nodiscard]] risk::Reading since(base::Instant start) const {
    risk::Reading sum;
    for (const Payment& payment : payments) {
      if (!payment.rises.empty() && payment.rises.front().at >= start) ++sum.count;
      for (const Rise& rise : payment.rises) sum.amount += rise.at >= start ? rise.amount : 0;
    }
    return sum;
  }

  std::vector<Payment> payments;
};

TEST_F(Rules, VelocityAgreesWithANaiveModel) {
  set_zone("Africa/Maputo");
  add({.test = at_most(1500, {Period::day}, 1000)});
  add({.test = at_most(900'000, {.seconds = 30 * 3600}, 1000)});
  std::mt19937 random(2026);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](auto end) {
    return static_cast<decltype(end)>(random() % static_cast<unsigned>(end));
  };
  NaiveVelocity model;
  int declines = 0;
  for (int round = 0; round < 300; ++round) {
    store.now += std::chrono::milliseconds(below(3'600'000));
    if (round % 70 == 0) store.restart();
    const risk::Reading today =
        model.since(std::chrono::floor<std::chrono::days>(store.now + 2h) - 2h);
    const risk::Reading least = model.since(store.now - 30h + 1us);
    const risk::Reading most = model.since(store.now - 31h - 1s);
    const std::int64_t amount = 1 + below(150);
    const Request request = purchase(amount);
    const Explanation seen = explanation_of(request);
    const risk::Reading rolling = seen.rules.at(1).finding.reading;
    ASSERT_EQ(seen.rules[0].finding.reading.amount, today.amount) << round;
    ASSERT_EQ(seen.rules[0].finding.reading.count, today.count) << round;
    ASSERT_THAT(rolling.amount,
                testing::AllOf(testing::Ge(least.amount), testing::Le(most.amount)));
    ASSERT_THAT(rolling.count, testing::AllOf(testing::Ge(least.count), testing::Le(most.count)));
    if (today.amount + amount <= 1500) {
      model.payments.emplace_back(NaiveVelocity::Payment{request}).move_to(amount, store.now);
    } else {
      ++declines;
    }

    const std::size_t back = below(std::min<std::size_t>(model.payments.size(), 40));
    NaiveVelocity::Payment& payment = model.payments[model.payments.size() - 1 - back];
    if (payment.total == 0) continue;
    const std::int64_t next = below(4) == 0 ? 0 : below(payment.total + 60);
    sent(next < payment.total ? reversal(payment.request, next)
                              : follow(Kind::authorization_advice, payment.request, next));
    payment.move_to(next, store.now);
  }
  EXPECT_GT(declines, 10);
}

}  // namespace
}  // namespace issuing
