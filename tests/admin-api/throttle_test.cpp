#include "admin-api/throttle.hpp"

#include <gtest/gtest.h>

namespace admin_api {
namespace {

TEST(Throttle, CountsEachAddressOrNetworkForAMinute) {
  using namespace std::chrono_literals;
  Throttle throttle(2);
  const auto admits = [&](const char* address, std::chrono::seconds after) {
    return throttle.admits(net::Address::parse(address).value(),
                           std::chrono::steady_clock::time_point(1h + after));
  };
  EXPECT_TRUE(admits("192.0.2.1", 0s));
  EXPECT_TRUE(admits("192.0.2.1", 1s));
  EXPECT_FALSE(admits("192.0.2.1", 2s));
  EXPECT_TRUE(admits("192.0.2.2", 3s));
  EXPECT_TRUE(admits("2001:db8::1", 4s));
  EXPECT_TRUE(admits("2001:db8::2", 5s));
  EXPECT_FALSE(admits("2001:db8::3", 6s));
  EXPECT_TRUE(admits("2001:db8:0:1::1", 7s));
  EXPECT_FALSE(admits("192.0.2.1", 59s));
  EXPECT_TRUE(admits("192.0.2.1", 60s));
}

}  // namespace
}  // namespace admin_api
