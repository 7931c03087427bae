#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

using namespace std::chrono_literals;
using enum Reason;
using Repeats = Issuer;

TEST_F(Repeats, EachKindGetsItsFirstAnswerAndMovesMoneyOnce) {
  const Request hold = purchase(100);
  for (const Request& request :
       {hold, follow(Kind::authorization, hold, 10), make(Kind::authorization_advice, 20),
        make(Kind::financial, 200), make(Kind::financial_advice, 50), reversal(hold, 60),
        purchase(5000)}) {
    const Decision first = decision_on(request);
    const std::string after = balances();
    for (int copy = 0; copy < 2; ++copy, store.restart()) {
      const Decision again = decision_on(request);
      EXPECT_TRUE(again.repeat);
      EXPECT_EQ(again.answer.reason, first.answer.reason);
      EXPECT_EQ(again.answer.approval_code, first.answer.approval_code);
      EXPECT_EQ(balances(), after);
    }
  }
  EXPECT_EQ(balances(), "750/80/670");
}

TEST_F(Repeats, OneOfAnImportedHoldIsAnApproval) {
  const Request request = purchase(100);
  store.run([&](tables::Step& step) {
    EXPECT_TRUE(import_hold(tables(), card, request.message, store.now, {}, step));
  });
  EXPECT_EQ(send(request), approved);
  EXPECT_EQ(balances(), "1000/100/900");
}

TEST_F(Repeats, ADeclineStaysOneAfterMoneyArrives) {
  const Request request = purchase(1500);
  EXPECT_EQ(send(request), insufficient_funds);
  sent(make(Kind::financial, 1000, Operation::refund));
  EXPECT_EQ(send(request), insufficient_funds);
}

TEST_F(Repeats, TheSameKeyWithAnotherAmountIsRefused) {
  const Request request = sent(purchase(100));
  Request changed = request;
  changed.message.amount = mzn(101);
  EXPECT_EQ(send(changed), duplicate_mismatch);
  EXPECT_EQ(send(request), approved);
  EXPECT_EQ(balances(), "1000/100/900");
  sent(reversal(request));
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Repeats, EveryPartOfTheKeyTellsMessagesApart) {
  const Request first = sent(purchase(1));
  std::vector<Request> others(6, first);
  others[0].message.name.stan += 1;
  others[1].message.name.sent -= 1;
  others[2].message.name.acquirer += 1;
  others[3].message.name.kind = Kind::financial;
  others[4].message.terminal = "TERM0002";
  others[5].card = add_test_card(10);
  for (const Request& other : others) EXPECT_FALSE(decision_on(other).repeat);
}

TEST_F(Repeats, ALinkMayKnowThemByLocalTime) {
  Request request = purchase(100);
  request.message.repeat_stamp = request.message.name.sent - 50000;
  sent(request);
  request.message.name.sent += 30;
  EXPECT_TRUE(decision_on(request).repeat);
}

TEST_F(Repeats, TheyAreKnownAcrossNewYearAndForTheWholeWindow) {
  store.now = std::chrono::sys_days(2026y / 12 / 31) + 86399s;
  const Request request = sent(make(Kind::financial, 100));
  wait(2s);
  sent(purchase(1));
  EXPECT_TRUE(decision_on(request).repeat);
  wait(45 * 24h - 2s);
  EXPECT_TRUE(decision_on(request).repeat);
  wait(320 * 24h);
  EXPECT_FALSE(decision_on(request).repeat);
}

TEST_F(Repeats, TheyAreKnownWhateverTheSendersClockSays) {
  std::vector<Request> requests;
  for (const std::uint64_t sent_at :
       {0UL, 814000000UL, 914000000UL, 1014000000UL, 9999999999UL, 101000000UL}) {
    requests.push_back(purchase(1));
    requests.back().message.name.sent = sent_at;
    sent(requests.back());
    requests.push_back(sent(purchase(1)));
  }
  wait(40 * 24h);
  for (const Request& request : requests) EXPECT_TRUE(decision_on(request).repeat);
}

TEST_F(Repeats, ANewMessageReadsNothingFromDisk) {
  sent(purchase(1));
  store.restart();
  wait(1s);
  store.loads = 0;
  sent(purchase(1));
  sent(purchase(1));
  EXPECT_EQ(store.loads, 0);
}

TEST_F(Repeats, AFollowUpOnABusyCardDoesNotReadItsWholeHistory) {
  constexpr int count = 1500;
  card = add_test_card(count);
  std::vector<Request> requests;
  requests.reserve(count);
  for (int i = 0; i < count; ++i) requests.push_back(sent(purchase(1)));
  store.restart();
  EXPECT_TRUE(decision_on(requests.front()).repeat);
  for (const Request& request : requests) ASSERT_EQ(send(reversal(request)), reversed);
  EXPECT_EQ(account(card).held, 0);
  EXPECT_LT(store.stored.rows_read, 30 * count);
}

}  // namespace
}  // namespace issuing
