#include "app/chain/commands.hpp"

#include <fmt/ostream.h>

#include <boost/json/serialize.hpp>
#include <thread>

#include "app/api_client.hpp"
#include "app/chain/words.hpp"
#include "base/id.hpp"

namespace app {
namespace {

namespace words = chain_words;
using ChainJson = boost::json::value;

constexpr std::chrono::milliseconds chain_look_interval{200};

base::Result<boost::json::array> chosen_chains(const ChainOptions& options, ApiClient& api) {
  const auto list = api.get("/v1/chains");
  if (!list) return base::fail(list);
  boost::json::array chosen;
  std::string names;
  for (const ChainJson& chain : words::items(*list, "/data")) {
    const std::string name = words::text(chain, "/name");
    names.append(names.empty() ? "" : ", ").append(name);
    if (options.name.empty() || options.name == name) chosen.push_back(chain);
  }
  if (!chosen.empty()) return chosen;
  return base::fail(base::ErrorCode::not_found, options.name.empty() ? "" : "name",
                    names.empty() ? "the server has no chain; add a [[chain]] to holdfast.toml"
                                  : "there is no such chain; the server has " + names);
}

std::string path_of_chain(const ChainJson& chain) {
  return "/v1/chains/" + words::text(chain, "/name");
}

base::Result<std::string> path_of_only_chain(const ChainOptions& options, ApiClient& api) {
  const auto chosen = chosen_chains(options, api);
  if (!chosen) return base::fail(chosen);
  if (chosen->size() == 1) return path_of_chain(chosen->front());
  return base::fail(base::ErrorCode::required, "name", "the server has several chains; name one");
}

void show_chain(const ChainOptions& options, const ChainJson& chain, std::ostream& out) {
  if (!options.json) return words::print_status(chain, out);
  out << serialize(chain) << '\n';
}

/// What a deployment is waiting for, in words. Empty once the wait is over.
using Lack = std::function<base::Result<std::string>(const ChainJson& chain)>;

/// Says what it waits for, each time that changes.
base::Result<ChainJson> await_chain(ApiClient& api, const std::string& path, const Lack& lack_of,
                                    std::ostream& progress) {
  for (std::string said;; std::this_thread::sleep_for(chain_look_interval)) {
    const auto chain = api.get(path);
    if (!chain) return base::fail(chain);
    const auto lack = lack_of(*chain);
    if (!lack) return base::fail(lack);
    if (lack->empty()) return ChainJson(*chain);
    if (std::exchange(said, *lack) != *lack) progress << "Waiting: " << *lack << '\n' << std::flush;
  }
}

std::string lack_of_gas(const ChainJson& chain) {
  std::string keys;
  for (const std::string lane : {"hold", "settlement"}) {
    if (words::number(chain, "/lanes/" + lane + "/gas_gwei") > 0) continue;
    keys += fmt::format("{}the {} key {}", keys.empty() ? "" : " and ", lane,
                        words::text(chain, "/keys/" + lane));
  }
  return keys.empty() ? keys : "send the chain's own coin, for gas, to " + keys;
}

/// A balance is unknown for a moment after its key is made, and while no node answers.
base::Result<std::string> lack_before_deploying(const ChainJson& chain, bool may_wait) {
  const std::string gas = lack_of_gas(chain);
  if (gas.empty() || words::text(chain, "/status") != "undeployed") return std::string();
  const boost::json::array nodes = words::items(chain, "/endpoints");
  const bool is_cut_off = std::ranges::none_of(
      nodes, [](const ChainJson& node) { return words::text(node, "/error").empty(); });
  const auto is_known = [&](std::string_view pointer) {
    boost::json::error_code absent;
    const ChainJson* gwei = chain.find_pointer(pointer, absent);
    return gwei != nullptr && !gwei->is_null();
  };
  std::string lack = is_cut_off && !nodes.empty()
                         ? "no node answers: " + words::text(nodes.front(), "/error")
                         : gas;
  const bool is_sure =
      is_cut_off || (is_known("/lanes/hold/gas_gwei") && is_known("/lanes/settlement/gas_gwei"));
  if (may_wait || !is_sure) return lack;
  return base::fail(base::ErrorCode::unavailable, "", lack + "; then run this again");
}

base::Result<std::string> lack_before_ready(const ChainJson& chain) {
  const std::string status = words::text(chain, "/status");
  if (status == "ready") return std::string();
  if (status == "stale") return "the watcher is catching up with the chain";
  if (status != "undeployed") {
    return base::fail(base::ErrorCode::conflict, "", "the chain is " + status);
  }
  if (words::number(chain, "/open_orders") == 0) {
    return base::fail(base::ErrorCode::unavailable, "",
                      "the deployment failed; the server's log and GET /v1/chain-orders say why");
  }
  const std::string error = words::text(chain, "/lanes/settlement/error");
  return error.empty() ? "the deployment's block must become final" : error;
}

base::Result<ChainJson> deploy_chain(const std::string& path, bool may_wait, ApiClient& api,
                                     std::ostream& progress) {
  const auto lack = [=](const ChainJson& chain) { return lack_before_deploying(chain, may_wait); };
  return api.send("POST", path + "/keys", {})
      .and_then([&](const auto& /*keys*/) { return await_chain(api, path, lack, progress); })
      .and_then([&](const auto& /*chain*/) { return api.send("POST", path + "/deploy", {}); })
      .and_then([&](const auto& /*ordered*/) {
        return await_chain(api, path, lack_before_ready, progress);
      });
}

}  // namespace

ExitStatus chain_deploy(const ChainOptions& options, ApiClient& api, const Streams& streams) {
  const auto chain = path_of_only_chain(options, api).and_then([&](const std::string& path) {
    return deploy_chain(path, !options.no_wait, api, streams.err);
  });
  if (!chain) return report(streams, chain.error());
  show_chain(options, *chain, streams.out);
  return ExitStatus::done;
}

ExitStatus chain_status(const ChainOptions& options, ApiClient& api, const Streams& streams) {
  const auto chosen = chosen_chains(options, api);
  if (!chosen) return report(streams, chosen.error());
  for (const ChainJson& chain : *chosen) show_chain(options, chain, streams.out);
  return ExitStatus::done;
}

ExitStatus chain_report(const ChainOptions& options, ApiClient& api, const Streams& streams) {
  const auto chosen = chosen_chains(options, api);
  if (!chosen) return report(streams, chosen.error());
  ExitStatus status = ExitStatus::done;
  for (const ChainJson& chain : *chosen) {
    const auto found = api.get(path_of_chain(chain) + "/report");
    if (!found) {
      base::Error error = found.error();
      error.field = words::text(chain, "/name");
      status = report(streams, error);
      continue;
    }
    if (options.json) streams.out << serialize(*found) << '\n';
    if (!options.json) words::print_report(*found, streams.out);
    if (!words::is_true(*found, "/agrees")) status = ExitStatus::failed;
  }
  return status;
}

ExitStatus chain_resume(const ChainOptions& options, ApiClient& api, const Streams& streams) {
  const auto chain = path_of_only_chain(options, api).and_then([&](const std::string& path) {
    return api.send("POST", path + "/resume", {}).and_then([&](const auto& /*resumed*/) {
      return api.get(path);
    });
  });
  if (!chain) return report(streams, chain.error());
  show_chain(options, *chain, streams.out);
  return ExitStatus::done;
}

}  // namespace app
