#include "chain/run/runner.hpp"

#include <fmt/core.h>

#include <list>

#include "chain/evm/abi.hpp"
#include "chain/funding/chains.hpp"
#include "chain/run/calldata.hpp"
#include "chain/run/maker_lane.hpp"
#include "chain/run/report.hpp"
#include "chain/run/sender.hpp"
#include "chain/run/watcher.hpp"

namespace chain {
namespace {

using base::ErrorCode;

/// What the constructor would revert for, or would take and then never work with.
base::Result<> check_blueprint(rpc::Client& client, const Address& token,
                               const Blueprint& blueprint) {
  const std::array calls{rpc::Call{token, abi::call("decimals()")},
                         rpc::Call{blueprint.safe_singleton, abi::call("VERSION()")},
                         rpc::Call{blueprint.safe_factory, abi::call("proxyCreationCode()")}};
  const auto outputs = client.block("latest").and_then(
      [&](const rpc::Block& head) { return client.call(calls, head.hash); });
  if (!outputs) return base::fail(outputs);
  if (abi::word_at((*outputs)[0].value_or(""), 0) != word_of(6)) {
    return base::fail(ErrorCode::conflict, "token",
                      "there is no token with six decimals at this address");
  }
  if (!(*outputs)[1])
    return base::fail(ErrorCode::conflict, "safe_singleton", "there is no Safe at this address");
  if (!(*outputs)[2])
    return base::fail(ErrorCode::conflict, "safe_factory",
                      "there is no Safe factory at this address");
  return client
      .estimate_gas(blueprint.settlement_key, std::nullopt, creation_code(token, blueprint))
      .map([](std::uint64_t) {});
}

class RunningChains final : public Runner {
 public:
  RunningChains(Settings settings, const Dependencies& parts)
      : settings_(std::move(settings)), parts_(parts) {}
  ~RunningChains() override { RunningChains::stop(); }

  base::Result<> begin() {
    for (const MakerSettings& settings : settings_.makers) {
      auto maker = load_maker(settings);
      if (!maker) return base::fail(maker);
      makers_.push_back(*std::move(maker));
    }
    for (const ChainSettings& chain : settings_.chains) {
      if (auto registered = add_hub(chain); !registered) return registered;
    }
    if (!hubs_.empty()) pledges_ = std::make_unique<Pledges>();
    for (Hub& hub : hubs_) {
      if (auto started = start_threads(hub); !started) return started;
    }
    return {};
  }

  void stop() override {
    std::call_once(stopped_, [&] {
      stop_.request_stop();
      if (pledges_) pledges_->stop();
      for (std::thread& thread : threads_) thread.join();
    });
  }

  [[nodiscard]] const Settings& settings() const override { return settings_; }

  void await(issuing::PledgeId pledge, std::chrono::milliseconds time_left, Done done) override {
    if (!pledges_) return done();
    pledges_->await({pledge.number}, time_left, std::move(done));
    // Only the store knows whose it is, and to look costs a lane little.
    for (Hub& hub : hubs_) {
      hub.hold_bell.ring();
      hub.maker_bell.ring();
    }
  }

  [[nodiscard]] base::Result<LiveStatus> status(std::string_view name) const override {
    return find(name).map(std::mem_fn(&Hub::status));
  }

  base::Result<KeyAddresses> make_keys(std::string_view name) override {
    if (const auto hub = find(name); !hub) return base::fail(hub);
    const std::lock_guard lock(making_keys_);
    for (const char* job : {"hold", "settlement", "cosigner"}) {
      if (const auto made = make_signing_key(parts_, name, job); !made) return base::fail(made);
    }
    return keys_of(name);
  }

  base::Result<Blueprint> prepare_deployment(std::string_view name) override {
    const auto hub = find(name);
    if (!hub) return base::fail(hub);
    const ChainSettings& chain = (*hub)->settings;
    Blueprint blueprint = chain.blueprint;
    for (const auto& [key, address] :
         {std::pair("offramp", blueprint.offramp), {"owner", blueprint.owner}}) {
      if (address == Address{})
        return base::fail(ErrorCode::conflict, key, "a deployment needs this setting in [[chain]]");
    }
    if (std::chrono::seconds(blueprint.delay_seconds) <= chain.policy.clearing_margin) {
      return base::fail(ErrorCode::conflict, "delay",
                        "must be longer than clearing_margin, or every purchase is declined");
    }
    const auto keys = keys_of(name);
    if (!keys) return base::fail(keys);
    blueprint.hold_key = keys->hold.value_or(Address{});
    blueprint.settlement_key = keys->settlement.value_or(Address{});
    if (!keys->hold || !keys->settlement || !keys->cosigner) {
      return base::fail(ErrorCode::conflict, "", "the chain's keys have not been made");
    }
    auto client = (*hub)->connect(stop_.get_token(), Hub::Caller::person);
    if (!client) return base::fail(client);
    return check_blueprint(*client, chain.token, blueprint).map([&] { return blueprint; });
  }

  base::Result<Resumption> prepare_resumption(std::string_view name) override {
    const auto hub = find(name);
    if (!hub) return base::fail(hub);
    const ChainId id = (*hub)->id;
    const auto rows = read_from(parts_.store, [&](const tables::Reader& stored) {
      return std::pair(stored.at<Chain>(id), stored.at<Watch>({id}).final);
    });
    if (!rows) return base::fail(rows);
    if (!rows->first.is_halted && !rows->first.is_paused) return Resumption{rows->second};
    auto client = (*hub)->connect(stop_.get_token(), Hub::Caller::person);
    if (!client) return base::fail(client);
    const auto head = client->block("latest");
    if (!head) return base::fail(head);
    return client->block(rows->second.number).map([&](const rpc::Block& final) {
      return Resumption{stored_form(final), head->number};
    });
  }

  base::Result<Report> report(std::string_view name) override {
    const auto hub = find(name);
    if (!hub) return base::fail(hub);
    auto client = (*hub)->connect(stop_.get_token(), Hub::Caller::person);
    if (!client) return base::fail(client);
    return make_report(parts_.store, (*hub)->id, *client);
  }

  base::Result<Signature> sign_as_cosigner(std::string_view name, const Address& cosigner,
                                           const Address& safe,
                                           const SafeTransaction& transaction) override {
    const auto hub = find(name);
    if (!hub) return base::fail(hub);
    const auto keys = read_from(parts_.store, [&](const tables::Reader& stored) {
      return signing_keys(stored, name, "cosigner");
    });
    if (!keys) return base::fail(keys);
    const auto key = std::ranges::find(*keys, cosigner, &SigningKey::address);
    if (key == keys->end()) {
      return base::fail(
          ErrorCode::conflict, "",
          fmt::format("this Safe's cosigner is no version of {}-cosigner that is in use", name));
    }
    return sign_digest(parts_.device, *key,
                       safe_transaction_hash((*hub)->settings.chain_id, safe, transaction));
  }

 private:
  [[nodiscard]] base::Result<Hub*> find(std::string_view name) const {
    for (Hub& hub : hubs_) {
      if (hub.settings.name == name) return &hub;
    }
    return base::fail(ErrorCode::not_found, "", "no [[chain]] has this name");
  }

  base::Result<KeyAddresses> keys_of(std::string_view name) {
    return read_from(parts_.store,
                     [&](const tables::Reader& stored) { return key_addresses(stored, name); });
  }

  base::Result<> add_hub(const ChainSettings& chain) {
    Registration registration{.name = chain.name,
                              .chain_id = chain.chain_id,
                              .token = chain.token,
                              .policy = chain.policy,
                              .epoch = parts_.store.statistics().epoch};
    hsm::random_bytes(registration.salt.size())
        .copy(registration.salt.data(), registration.salt.size());
    const auto id = parts_.store.attempt(
        [&](tables::Step& step) { return register_chain(parts_.tables, registration, step); });
    if (!id) return base::fail(id.error().code, "chain " + chain.name, id.error().text());
    Hub& hub = hubs_.emplace_back(*id, chain, parts_);
    hub.publish_watcher("", 0);
    for (const Lane lane : {Lane::hold, Lane::settlement}) hub.publish({.lane = lane});
    if (!makers_.empty()) hub.publish({.lane = Lane::maker});
    return {};
  }

  template <class Loop, class... Arguments>
  void spawn(Arguments&&... arguments) {
    threads_.emplace_back([loop = std::make_unique<Loop>(std::forward<Arguments>(arguments)...,
                                                         stop_.get_token())] { loop->run(); });
  }

  base::Result<> start_threads(Hub& hub) {
    auto watching = hub.connect(stop_.get_token(), Hub::Caller::routine);
    if (!watching) return base::fail(watching);
    spawn<Watcher>(hub, *std::move(watching));
    for (const Lane lane : {Lane::hold, Lane::settlement}) {
      auto client = hub.connect(stop_.get_token(), lane == Lane::hold ? Hub::Caller::authorization
                                                                      : Hub::Caller::routine);
      if (!client) return base::fail(client);
      spawn<Sender>(hub, lane, *pledges_, *std::move(client));
    }
    if (makers_.empty()) return {};
    auto pool =
        net::HttpPool::start({.max_reply_bytes = std::size_t{64} << 10U}, MakerLane::max_requests);
    if (!pool) return base::fail(pool);
    spawn<MakerLane>(hub, makers_, *pledges_, *std::move(pool));
    return {};
  }

  const Settings settings_;
  const Dependencies parts_;
  std::vector<Maker> makers_;
  mutable std::list<Hub> hubs_;
  std::unique_ptr<Pledges> pledges_;
  std::mutex making_keys_;
  std::stop_source stop_;
  std::once_flag stopped_;
  std::vector<std::thread> threads_;
};

}  // namespace

base::Result<std::unique_ptr<Runner>> Runner::start(Settings settings, const Dependencies& parts) {
  auto runner = std::make_unique<RunningChains>(std::move(settings), parts);
  if (const auto begun = runner->begin(); !begun) return base::fail(begun);
  return runner;
}

}  // namespace chain
