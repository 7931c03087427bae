#include "switch/session.hpp"

#include <gtest/gtest.h>

namespace switching {
namespace {

using namespace std::chrono_literals;
using enum Session::Action;

constexpr Moment start{1h};

TEST(Session, ByDefaultItSendsNothingAndTakesRequestsEvenAfterSignOff) {
  const SessionRules rules;
  Session session(rules, start);
  EXPECT_TRUE(session.is_signed_on());
  EXPECT_EQ(session.tick(start + 24h), none);
  session.peer_signed_off();
  EXPECT_FALSE(session.is_signed_on());
  EXPECT_TRUE(session.takes_requests());
  EXPECT_EQ(session.leave(), none);
}

TEST(Session, ARequiredSignOnOpensAndASignOffCloses) {
  const SessionRules rules{.require_sign_on = true};
  Session session(rules, start);
  EXPECT_FALSE(session.takes_requests());
  session.peer_signed_on();
  EXPECT_TRUE(session.takes_requests());
  session.peer_signed_off();
  EXPECT_FALSE(session.takes_requests());
}

TEST(Session, SignsOnAgainUntilThePeerAccepts) {
  const SessionRules rules{.send_sign_on = true, .sign_on_retry = 10s};
  Session session(rules, start);
  EXPECT_EQ(session.tick(start), send_sign_on);
  EXPECT_TRUE(session.responded(session.stan(), false));
  EXPECT_EQ(session.tick(start + 10s - 1ms), none);
  EXPECT_EQ(session.tick(start + 10s), send_sign_on);
  EXPECT_FALSE(session.responded(session.stan() + 1, true));
  EXPECT_FALSE(session.is_signed_on());
  EXPECT_TRUE(session.responded(session.stan(), true));
  EXPECT_TRUE(session.is_signed_on());
  EXPECT_EQ(session.tick(start + 1h), none);
  EXPECT_EQ(session.leave(), send_sign_off);
}

TEST(Session, EchoesAfterSilenceAndDropsAPeerThatMissesThem) {
  const SessionRules rules{.send_echo = true, .echo_interval = 60s, .missed_echoes = 2};
  Session session(rules, start);
  EXPECT_EQ(session.tick(start + 59s), none);
  EXPECT_EQ(session.tick(start + 60s), send_echo);
  session.heard(start + 70s);
  EXPECT_TRUE(session.responded(session.stan(), true));
  EXPECT_FALSE(session.responded(session.stan(), true));
  EXPECT_EQ(session.tick(start + 129s), none);
  EXPECT_EQ(session.tick(start + 130s), send_echo);
  EXPECT_EQ(session.tick(start + 190s), send_echo);
  EXPECT_EQ(session.tick(start + 249s), none);
  EXPECT_EQ(session.tick(start + 250s), drop);
}

}  // namespace
}  // namespace switching
