#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <thread>

#include "switch/switch.hpp"
#include "tests/issuing/live_issuer.hpp"
#include "tests/switch/iso_client.hpp"
#include "tests/switch/link_dependencies.hpp"
#include "tests/switch/link_text.hpp"

namespace test {

/// Whether it comes true within 20 seconds.
inline bool eventually(const std::function<bool()>& holds) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

/// Keeps the writer in a step until it is released or destroyed.
class BlockedWriter {
 public:
  explicit BlockedWriter(store::Store& store) {
    const auto entered = std::make_shared<std::promise<void>>();
    const std::future<void> inside = entered->get_future();
    store.submit(
        [entered, released = release_.get_future().share()](tables::Step&) {
          entered->set_value();
          released.wait();
        },
        [](store::Fate) {});
    inside.wait();
  }

  void release() { release_.set_value(); }

 private:
  std::promise<void> release_;
};

/// A real store with one card of MZN 1,000,000.00, and the links that a test starts on it.
class LiveSwitch : public testing::Test {
 protected:
  static constexpr std::int64_t balance = 100'000'000;

  void SetUp() override {
    issuer.open();
    card = issuer.add_card(pan, {balance, base::Currency::mzn}, "CARD-77");
  }

  base::Result<std::unique_ptr<switching::Switch>> try_start(const std::string& toml) {
    return switching::Switch::start(parse_links(toml, folder.path()), link_dependencies(issuer));
  }
  void start(const std::string& toml = listening()) { running = must(try_start(toml)); }

  std::uint16_t port(std::string_view link = "processor") {
    return running->port(link).value_or(0);
  }
  switching::LinkStatus status() { return running->status().front(); }
  std::string last_error() { return status().last_error.value_or(switching::LinkError()).message; }
  bool comes_to_have_in_flight(std::size_t count) {
    return eventually([&] { return status().in_flight == count; });
  }
  std::int64_t held() { return issuer.account(card).held; }

  const std::string pan = "4111111111111111";
  base::TempFolder folder;
  LiveIssuer issuer{folder.path()};
  issuing::Card card;
  std::unique_ptr<switching::Switch> running;
};

}  // namespace test
