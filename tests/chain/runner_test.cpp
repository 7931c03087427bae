#include "chain/run/runner.hpp"

#include <gmock/gmock.h>

#include <future>

#include "chain/funding/chains.hpp"
#include "chain/funding/sending.hpp"
#include "chain/funding/tables.hpp"
#include "chain/run/pledges.hpp"
#include "hsm/master_keys.hpp"
#include "hsm/session_key.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/chain/fake_geth.hpp"

namespace chain {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// A real store, device and runner. The one order that needs no card is the deployment.
class Running : public testing::Test {
 protected:
  Running() {
    EXPECT_TRUE(store::Store::create(folder.path()));
    store = store::Store::open({.folder = folder.path(), .reserve_bytes = 0}, catalog).value();
    const hsm::Settings custody{.key_file = folder / "master.key", .timeout = 60s};
    const hsm::MasterKey master = hsm::first_master(custody).value();
    EXPECT_TRUE(store->attempt(
        [&](tables::Step& step) { return hsm::Keyring::generate(key_tables, master, step); }));
    EXPECT_TRUE(store->read([&](const tables::Reader& stored) {
      keyring = std::make_unique<hsm::Keyring>(hsm::Keyring::open(stored, master).value());
      device = hsm::Device::start(custody, master, *keyring, stored);
    }));
    settings.policy.max_head_age = 1h;
  }

  void start() {
    runner.reset();
    runner = Runner::start({{settings}}, {*store, own, *keyring, key_tables, *device}).value();
  }

  void deploy() {
    start();
    ASSERT_TRUE(runner->make_keys("local"));
    const Blueprint blueprint = runner->prepare_deployment("local").value();
    ASSERT_TRUE(
        store->run([&](tables::Step& step) { order_deployment(own, {1}, blueprint, step); }));
  }

  static void until(const std::function<bool()>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!holds()) {
      if (std::chrono::steady_clock::now() > deadline)
        throw std::runtime_error("it never happened");
      std::this_thread::sleep_for(2ms);
    }
  }
  void until_geth(const std::function<bool()>& holds) {
    until([&] { return node.with_lock(holds); });
  }

  LiveStatus status() { return runner->status("local").value(); }
  LaneStatus lane() { return status().lanes.at(1); }

  std::vector<SentTransaction> journaled() {
    std::vector<SentTransaction> open;
    EXPECT_TRUE(store->read([&](const tables::Reader& stored) {
      open = open_transactions(stored, {{1}, Lane::settlement});
    }));
    return open;
  }

  void until_all_is_final() {
    until([&] { return status().chain.is_deployed() && journaled().empty(); });
    runner->stop();
    node.break_with("");  // From here on, no other thread touches `geth`.
  }

  base::TempFolder folder;
  tables::Catalog catalog;
  hsm::Tables key_tables{catalog};
  ledger::Tables books{catalog};
  wallets::Tables purses{catalog, books};
  treasury::PaymentTables payments{catalog, purses};
  issuing::Tables cards{catalog, purses};
  Tables own{catalog, cards, payments};
  std::unique_ptr<store::Store> store;
  std::unique_ptr<hsm::Keyring> keyring;
  std::unique_ptr<hsm::Device> device;
  FakeGeth geth;
  FakeNode node{1, [this](std::string_view method, const rpc::Json& params) {
                  return geth.answer(method, params);
                }};
  ChainSettings settings{.name = "local",
                         .chain_id = 1,
                         .rpc = {node.url()},
                         .token = {1},
                         .blueprint = {.offramp = {2}, .owner = {3}, .delay_seconds = 45 * 86'400},
                         .poll = 10ms,
                         .bump_after = 100ms,
                         .rpc_timeout = 1h,
                         .tip_wei = 1'000};
  std::unique_ptr<Runner> runner;
};

TEST_F(Running, RaisesItsFeesAsGethDemandsAndJournalsEachVersionFirst) {
  geth.least_tip = 1'900;
  geth.on_send = [&](const std::string& raw) { EXPECT_EQ(journaled().at(0).raw, raw); };
  deploy();
  until_all_is_final();
  // 1000, 1251, 1564 and 1956.
  EXPECT_GE(geth.accepted.size(), 4U);
  EXPECT_EQ(geth.underpriced, 0);
  ASSERT_EQ(geth.mined.size(), 1U);
  EXPECT_EQ(geth.mined[0].transaction.data, geth.accepted[0].transaction.data);
  EXPECT_EQ(status().chain.contracts.issuer, FakeGeth::issuer);
}

TEST_F(Running, OffersNoMoreThanItsLimitAndFindsAnEarlierVersionsReceipt) {
  geth.least_tip = UINT64_MAX;
  settings.max_fee_wei = 3'800;  // Room for 3000 and 3751.
  deploy();
  until_geth([&] { return geth.accepted.size() == 2; });
  const std::uint64_t later = node.with_lock([&] { return geth.head + 50; });
  until_geth([&] { return geth.head > later; });
  EXPECT_THAT(lane().error, HasSubstr("nonce 0 is in no block"));
  node.with_lock([&] {
    geth.pool[0] = geth.accepted[0];
    geth.least_tip = 0;
    geth.mine();
  });
  until_all_is_final();
  EXPECT_EQ(geth.accepted.size(), 2U);
  EXPECT_EQ(geth.mined.at(0).hash, geth.accepted[0].hash);
}

TEST_F(Running, SendsTheSameBytesAfterARestartAndAfterAPoolDropsThem) {
  geth.least_tip = UINT64_MAX;
  settings.bump_after = 1h;
  deploy();
  for (const bool restarts : {true, false}) {
    until_geth([&] { return geth.pool.erase(0) == 1; });
    if (restarts) start();
  }
  node.with_lock([&] { geth.least_tip = 0; });
  until_all_is_final();
  ASSERT_EQ(geth.accepted.size(), 3U);
  EXPECT_EQ(geth.accepted[2].hash, geth.accepted[0].hash);
}

TEST_F(Running, FillsAGapInItsNonces) {
  geth.nonce = 3;
  geth.on_send = [&](const std::string& /*raw*/) {
    geth.nonce = geth.accepted.empty() ? 1 : geth.nonce;
  };
  deploy();
  until_all_is_final();
  ASSERT_EQ(geth.mined.size(), 3U);
  for (const std::size_t filler : {0U, 1U}) {
    EXPECT_EQ(geth.mined[filler].transaction.to, lane().sender);
    EXPECT_EQ(geth.mined[filler].transaction.value, Word{});
  }
}

TEST_F(Running, RetiresANonceThatAStrangeTransactionHasUsed) {
  geth.on_send = [&](const std::string& /*raw*/) { geth.nonce = 1; };
  deploy();
  until_geth([&] { return geth.nonce == 1; });
  until([&] { return journaled().empty() && lane().next_nonce == 1; });
  EXPECT_FALSE(status().chain.is_deployed());
}

TEST_F(Running, DeploysNoDelayThatWouldDeclineEveryPurchase) {
  settings.policy.clearing_margin = std::chrono::days(45);
  start();
  ASSERT_TRUE(runner->make_keys("local"));
  EXPECT_EQ(runner->prepare_deployment("local").error().field, "delay");
}

TEST_F(Running, SignsNothingUntilItHasGas) {
  geth.wei = 0;
  deploy();
  until([&] { return lane().is_low_on_gas; });
  EXPECT_THAT(lane().error, HasSubstr("too little gas"));
  EXPECT_TRUE(journaled().empty());
  node.with_lock([&] { geth.wei = 1'000'000'000'000; });
  until_all_is_final();
}

TEST_F(Running, HaltsWhenAFinalBlockIsReplacedAndGoesOnWhenTold) {
  start();
  until([&] { return status().watch.final.number > 100; });
  node.with_lock([&] { geth.forked_at = 50; });
  until([&] { return status().chain.is_halted; });
  const Resumption canonical = runner->prepare_resumption("local").value();
  EXPECT_EQ(canonical.final.hash, word_of(2'000'000 + canonical.final.number));
  ASSERT_TRUE(store->run([&](tables::Step& step) { resume(own, {1}, canonical, step); }));
  until([&] { return status().watch.final.number > canonical.final.number; });
}

TEST_F(Running, LeavesANodeThatHasStrayedFromTheOthers) {
  FakeGeth sound{.head = 10'000};
  FakeNode spare(1, [&](std::string_view method, const rpc::Json& params) {
    return sound.answer(method, params);
  });
  settings.rpc.push_back(spare.url());
  start();
  until([&] { return status().watch.final.number > 100; });
  node.with_lock([&] { geth.forked_at = 50; });
  until([&] { return status().watch.final.number > 10'000; });
  EXPECT_TRUE(status().endpoints.at(1).in_use);
  EXPECT_FALSE(status().chain.is_halted);
  runner->stop();
}

TEST_F(Running, GoesOnAfterARateLimit) {
  geth.least_tip = UINT64_MAX;
  deploy();
  until_geth([&] { return !geth.pool.empty(); });
  node.break_with(FakeNode::http(429, ""));
  until([&] { return status().endpoints.at(0).failures >= 3; });
  node.with_lock([&] { geth.least_tip = 0; });
  node.break_with(std::nullopt);
  until_all_is_final();
  EXPECT_EQ(geth.mined.size(), 1U);
}

TEST_F(Running, KeepsDeadlinesAndStopsWhileEveryCallHangs) {
  node.break_with("");
  start();
  until([&] { return node.messages() > 0; });
  std::promise<void> timed_out;
  std::atomic<int> stopped = 0;
  runner->await({1}, 1h, [&] { ++stopped; });
  runner->await({2}, 10ms, [&] { timed_out.set_value(); });
  timed_out.get_future().get();
  EXPECT_EQ(stopped, 0);
  runner->stop();
  runner->await({3}, 1h, [&] { ++stopped; });
  EXPECT_EQ(stopped, 2);
}

TEST_F(Running, CosignsOnlyWithItsCosignersKey) {
  start();
  const KeyAddresses keys = runner->make_keys("local").value();
  EXPECT_EQ(runner->make_keys("local").value().cosigner, keys.cosigner);
  const SafeTransaction payment{.to = {5}, .nonce = 7};
  const Address safe{4};
  const Signature signature =
      runner->sign_as_cosigner("local", keys.cosigner.value_or(safe), safe, payment).value();
  EXPECT_EQ(recover(safe_transaction_hash(1, safe, payment), signature), keys.cosigner);
  EXPECT_FALSE(runner->sign_as_cosigner("local", keys.hold.value_or(safe), safe, payment));
  EXPECT_EQ(runner->status("other").error().code, base::ErrorCode::not_found);
}

TEST_F(Running, ASessionKeySignsForItsAddressAndNoOtherSealDoes) {
  hsm::SessionKey key = hsm::make_session_key(*keyring);
  const Word digest = keccak256("an order");
  const std::string signature =
      hsm::sign_with_session_key(*keyring, key.sealed, bytes_of(digest)).value();
  EXPECT_TRUE(with_parity(digest, signature, address_of_key(key.public_key)));
  EXPECT_NE(hsm::make_session_key(*keyring).public_key, key.public_key);
  EXPECT_FALSE(hsm::sign_with_session_key(*keyring, keyring->seal("holder", bytes_of(digest)),
                                          bytes_of(digest)));
}

TEST(Pledges, EachWaitEndsOnceWhicheverComesFirst) {
  std::atomic<int> ended = 0;
  Pledges pledges;
  pledges.settle({1});
  pledges.await({1}, 1h, [&] { ++ended; });
  EXPECT_EQ(ended, 1);
  pledges.await({2}, 1h, [&] { ++ended; });
  pledges.settle({2});
  pledges.settle({2});
  EXPECT_EQ(ended, 2);
  for (std::uint64_t hold = 10; hold < 1'010; ++hold) {
    pledges.await({hold}, 0ms, [&] { ++ended; });
    pledges.settle({hold});
  }
  pledges.stop();
  EXPECT_EQ(ended, 1'002);
}

}  // namespace
}  // namespace chain
