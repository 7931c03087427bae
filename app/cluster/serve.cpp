#include "app/cluster/serve.hpp"

#include "app/cluster/restarter.hpp"
#include "app/cluster/seeding.hpp"
#include "app/node.hpp"
#include "app/serve.hpp"
#include "store/cluster/member.hpp"
#include "store/offline.hpp"
#include "store/seed.hpp"
#include "switch/reactor.hpp"

namespace app {
namespace {

using store::cluster::Member;

constexpr std::chrono::milliseconds handover_drain{300};
constexpr std::chrono::milliseconds between_seedings{500};

/// Holds the admin API's address while another node is active.
base::Result<std::unique_ptr<admin_api::HttpServer>> open_waiting_room(const Config& config) {
  const auto answer = [](const admin_api::Request& request, const admin_api::Reply& reply) {
    reply(request.target == "/healthz"
              ? admin_api::Response{.body = R"({"status":"alive"})"}
              : admin_api::error_response(503, "UNAVAILABLE", "",
                                          "this node is a standby; ask the active one, which "
                                          "`holdfast cluster status` names"));
  };
  return admin_api::HttpServer::start(config.admin.http, {.handle = answer});
}

/// Only a warning: the address may be one that moves here with the role.
void try_link_addresses(const Config& config) {
  switching::Reactor reactor;
  for (const switching::LinkSettings& link : config.links) {
    if (link.direction != switching::Direction::listen) continue;
    if (const auto tried = switching::Listener::open(reactor, link.address, {}); !tried) {
      base::log::warning("cluster: link {} could not open if this node took over now: {}",
                         link.name, tried.error().text());
    }
  }
}

class ClusterNode {
 public:
  ClusterNode(const Config& config, const store::cluster::Settings& settings, std::string url)
      : config_(config),
        settings_(settings),
        member_(settings, std::move(url),
                {.on_deposed = [this](std::string_view why) { step_down(why); },
                 .before_handover = [this] { drain(); }}) {}

  base::Result<> run(const std::function<void()>& on_ready) {
    const auto is_active = stand_by();
    if (!is_active || !*is_active) return is_active.map([](bool /*stopped*/) {});
    const Node::Cluster cluster{.is_in_touch = [this] { return member_.is_in_touch(); },
                                .nodes = [this] { return listed_nodes(); }};
    if (auto served = node_->serve(config_, cluster); !served) return served;
    set_serving(true);
    member_.announce_serving();
    on_ready();
    wait_for_stop();
    is_stopping_ = true;
    set_serving(false);
    return {};
  }

 private:
  bool go_on() {
    static_cast<void>(restarter_.clock()->now());  // A standby's clock can leap too.
    if (is_told_to_stop()) is_stopping_ = true;
    return !is_stopping_;
  }

  /// False if it was stopped first.
  base::Result<bool> stand_by() {
    const auto room = open_waiting_room(config_);
    if (!room) return base::fail(room);
    try_link_addresses(config_);
    const auto& folder = config_.store.folder;
    for (bool needs_seed = !store::exists_in(folder); go_on(); needs_seed = true) {
      if (auto seeded = needs_seed ? seed() : base::Result<>(); !seeded) return base::fail(seeded);
      if (!go_on()) break;
      auto opened = Node::open(config_, &member_, restarter_.clock());
      if (!opened) return base::fail(opened);
      node_ = *std::move(opened);
      base::log::info("cluster: {} stands by", settings_.node);
      const auto turn = member_.stand_by(node_->replica(), folder, [this] { return go_on(); });
      if (!turn || *turn != Member::Turn::left_behind) {
        return turn.map([](Member::Turn ended) { return ended == Member::Turn::active; });
      }
      node_.reset();
    }
    return false;
  }

  base::Result<> seed() {
    for (std::string last_fault; go_on(); std::this_thread::sleep_for(between_seedings)) {
      auto seeded = member_.begin_seeding().and_then([&](const std::string& url) {
        base::log::info("cluster: {} seeds itself from {}", settings_.node, url);
        return fetch_seed(settings_, url, config_.store.folder, [this] { return go_on(); });
      });
      if (seeded || seeded.error().code != base::ErrorCode::unavailable) return seeded;
      if (std::exchange(last_fault, seeded.error().text()) != last_fault) {
        base::log::warning("cluster: {} waits to seed itself: {}", settings_.node, last_fault);
      }
    }
    return {};
  }

  [[noreturn]] void step_down(std::string_view why) {
    base::log::warning("cluster: {} is no longer active: {}", settings_.node, why);
    if (is_stopping_) std::_Exit(0);
    restarter_.start_afresh();
  }

  void set_serving(bool is_serving) {
    const std::scoped_lock lock(mutex_);
    is_serving_ = is_serving;
  }

  void drain() {
    const std::scoped_lock lock(mutex_);
    if (is_serving_) node_->close_links(handover_drain);
  }

  [[nodiscard]] std::vector<admin_api::ClusterNode> listed_nodes() const {
    std::vector<admin_api::ClusterNode> nodes;
    for (const auto& node : member_.view().nodes) {
      nodes.push_back({node.name, name_of(node.role), node.lag});
    }
    return nodes;
  }

  const Config& config_;
  const store::cluster::Settings& settings_;
  std::atomic<bool> is_stopping_ = false;
  std::mutex mutex_;  ///< So that the node does not go while it drains for a handover.
  bool is_serving_ = false;
  Restarter restarter_;
  Member member_;
  std::unique_ptr<Node> node_;
};

}  // namespace

base::Result<> serve_in_cluster(const Config& config, const store::cluster::Settings& settings,
                                const std::function<void()>& on_ready) {
  if (auto recovered = store::Seed::recover(config.store.folder); !recovered) return recovered;
  const auto seeds = SeedServer::start(settings, config.store.folder);
  if (!seeds) return base::fail(seeds);
  return ClusterNode(config, settings, (*seeds)->url()).run(on_ready);
}

}  // namespace app
