#pragma once

#include <algorithm>
#include <chrono>
#include <map>

#include "net/address.hpp"

namespace admin_api {

/// So many requests a minute from each address, or from each /64 of IPv6. For one thread.
class Throttle {
 public:
  static constexpr std::size_t max_addresses = 100'000;

  explicit Throttle(std::uint32_t per_minute) : per_minute_(per_minute) {}

  [[nodiscard]] bool admits(const net::Address& peer, std::chrono::steady_clock::time_point now) {
    if (now - since_ >= std::chrono::minutes(1)) {
      since_ = now;
      counts_.clear();
    }
    net::Address::Bytes network = peer.bytes();
    if (!peer.is_v4()) std::fill(network.begin() + 8, network.end(), 0);
    if (counts_.size() == max_addresses && !counts_.contains(network)) return false;
    return ++counts_[network] <= per_minute_;
  }

 private:
  std::uint32_t per_minute_;
  std::chrono::steady_clock::time_point since_;
  std::map<net::Address::Bytes, std::uint64_t> counts_;
};

}  // namespace admin_api
