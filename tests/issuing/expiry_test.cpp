#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

using namespace std::chrono_literals;
using HoldExpiry = Issuer;
constexpr auto day = 24h;

TEST_F(HoldExpiry, EachKindOfHoldHasItsLength) {
  Request hotel = purchase(1);
  hotel.message.merchant_category = 7011;
  Request flagged = purchase(2);
  flagged.message.preauthorization = true;
  Request online = purchase(10);
  online.message.entry_mode = EntryMode::ecommerce;
  for (const Request& request : {hotel, flagged, online, purchase(100)}) sent(request);
  const TransactionId refund =
      decision_on(make(Kind::authorization, 50, Operation::refund)).transaction;

  wait(5 * day - 1s);
  EXPECT_EQ(position(refund).status, Status::pending);
  wait(1s);
  EXPECT_EQ(position(refund).status, Status::expired);
  wait(2 * day - 1s);
  EXPECT_EQ(balances(), "1000/113/887");
  store.restart();
  wait(1s);
  EXPECT_EQ(balances(), "1000/13/987");
  wait(3 * day);
  EXPECT_EQ(balances(), "1000/3/997");
  wait(20 * day);
  EXPECT_EQ(balances(), "1000/0/1000");
  EXPECT_EQ(tables().expiry_queues.find(30), nullptr);
}

TEST_F(HoldExpiry, AnIncrementRestartsTheClockEvenOneOfNothing) {
  const Request first = sent(purchase(100));
  wait(6 * day);
  sent(follow(Kind::authorization, first, 50));
  wait(6 * day);
  EXPECT_EQ(send(follow(Kind::authorization, first, 0)), Reason::approved);
  wait(7 * day - 1s);
  EXPECT_EQ(balances(), "1000/150/850");
  wait(1s);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(HoldExpiry, APartialReversalDoesNotRestartIt) {
  const Request first = sent(purchase(100));
  wait(6 * day);
  sent(reversal(first, 60));
  wait(day);
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(HoldExpiry, AnExpiredHoldIsNotReleasedAgain) {
  const Request expired = sent(purchase(100));
  wait(8 * day);
  sent(purchase(5));
  EXPECT_EQ(send(reversal(expired)), Reason::nothing_to_reverse);
  sent(follow(Kind::financial_advice, expired, 100));
  EXPECT_EQ(balances(), "900/5/895");
}

TEST_F(HoldExpiry, AHoldCompletedAfterTheScanStaysPosted) {
  const Request hold = purchase(100);
  const TransactionId transaction = decision_on(hold).transaction;
  store.now += 7 * day;
  const DueHolds due = find_due(store.stored, store.now).at(0);
  ASSERT_EQ(due.events.size(), 1);
  sent(follow(Kind::financial_advice, hold, 100));
  store.run([&](tables::Step& step) { expire(tables(), due.events[0], step); });
  EXPECT_EQ(position(transaction).status, Status::posted);
}

}  // namespace
}  // namespace issuing
