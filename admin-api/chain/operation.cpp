#include "admin-api/chain/evm_json.hpp"
#include "admin-api/chain/routes.hpp"
#include "chain/funding/chains.hpp"
#include "chain/funding/tables.hpp"
#include "chain/run/runner.hpp"

// A chain's status, its keys, its deployment, and going on after a restore or a halt.
namespace admin_api {
namespace chain_operation {
namespace {

using Prepared = base::Result<Command, Refusal>;

/// Empty also for one that the settings no longer have.
std::optional<chain::Chain> find_running(const View& view, std::string_view name) {
  if (view.services.runner.settings().find_chain(name) == nullptr) return std::nullopt;
  return chain::find_chain(view.stored, name);
}

Json address_json(const std::optional<chain::Address>& address) {
  return evm_json(address.value_or(chain::Address{}));
}

JsonObject keys_json(const chain::KeyAddresses& keys) {
  return {{"hold", address_json(keys.hold)},
          {"settlement", address_json(keys.settlement)},
          {"cosigner", address_json(keys.cosigner)}};
}

Json contracts_json(const chain::Chain& on) {
  if (!on.is_deployed()) return {};
  const auto& [issuer, escrow, vaults, accounts, module, refunds] = on.contracts;
  return JsonObject{{"issuer", evm_json(issuer)}, {"escrow", evm_json(escrow)},
                    {"vaults", evm_json(vaults)}, {"accounts", evm_json(accounts)},
                    {"module", evm_json(module)}, {"refunds", evm_json(refunds)}};
}

Json number_json(const chain::Block& block) {
  return block.hash == chain::Word{} ? Json() : Json(block.number);
}

JsonObject lanes_json(const chain::LiveStatus& live) {
  JsonObject lanes;
  for (const chain::LaneStatus& lane : live.lanes) {
    lanes[name_of(lane.lane)] =
        JsonObject{{"sender", address_json(lane.sender)},
                   {"next_nonce", lane.next_nonce},
                   {"gas_gwei", lane.gas_gwei ? Json(*lane.gas_gwei) : Json()},
                   {"is_low_on_gas", lane.is_low_on_gas},
                   {"is_stuck", lane.is_stuck},
                   {"pending", lane.pending},
                   {"unfinal", lane.unfinal},
                   {"error", Context::show(lane.error)}};
  }
  return lanes;
}

JsonArray endpoints_json(const chain::LiveStatus& live) {
  JsonArray endpoints;
  for (const chain::rpc::EndpointStatus& endpoint : live.endpoints) {
    endpoints.push_back(JsonObject{{"host", endpoint.host},
                                   {"in_use", endpoint.in_use},
                                   {"healthy", endpoint.healthy},
                                   {"requests", endpoint.requests},
                                   {"failures", endpoint.failures},
                                   {"error", Context::show(endpoint.error)}});
  }
  return endpoints;
}

JsonObject chain_json(const View& view, const chain::Chain& on, const chain::Policy& policy) {
  const auto watch = view.stored.find<chain::Watch>({on.id}).value_or(chain::Watch{});
  const auto exposure = view.stored.find<chain::Exposure>({on.id}).value_or(chain::Exposure{});
  const auto live = view.services.runner.status(on.name).value_or(chain::LiveStatus{});
  return {{"name", on.name},
          {"chain_id", on.chain_id},
          {"status", name_of(status_of(on, watch, policy, base::wall_clock()))},
          {"token", evm_json(on.token)},
          {"currency", Context::show(token_of(on.id))},
          {"offramp", evm_json(on.blueprint.offramp)},
          {"contracts", contracts_json(on)},
          {"keys", keys_json(chain::key_addresses(view.stored, on.name))},
          {"head", number_json(watch.seen)},
          {"head_time", Context::show(base::Instant(watch.seen.time))},
          {"final_block", number_json(watch.final)},
          {"open_orders", exposure.open_orders},
          {"unfinal", exposure.unfinal},
          {"strays", watch.strays},
          {"reorganizations", live.reorganizations},
          {"error", Context::show(live.error)},
          {"lanes", lanes_json(live)},
          {"endpoints", endpoints_json(live)}};
}

Query list(Call& /*call*/) {
  return [](const View& view) {
    JsonArray data;
    for (const chain::ChainSettings& settings : view.services.runner.settings().chains) {
      if (const auto on = chain::find_chain(view.stored, settings.name)) {
        data.push_back(chain_json(view, *on, settings.policy));
      }
    }
    return only_page(std::move(data));
  };
}

Query get(Call& call) {
  return [name = call.path("name")](const View& view) -> Outcome {
    const auto on = find_running(view, name);
    if (!on) return not_found("chain", "name");
    return ok(chain_json(view, *on, view.services.runner.settings().find_chain(name)->policy));
  };
}

/// A stream of one line, because it waits for the device and then for the disk.
Stream make_keys(Call& call) {
  return [name = call.path("name")](Lines& lines) -> base::Result<void, Refusal> {
    chain::Runner& runner = lines.services.runner;
    if (runner.settings().find_chain(name) == nullptr) return not_found("chain", "name");
    lines.target = name;
    const auto keys = runner.make_keys(name);
    if (!keys) return base::fail(keys);
    lines.send(keys_json(*keys));
    return {};
  };
}

Outcome status_after(Change& change, chain::ChainId id) {
  const chain::Tables& tables = change.services.chains;
  const chain::Chain& on = tables.chains.at(id);
  const chain::Watch* watch = tables.watches.find({id});
  const chain::ChainStatus status = status_of(on, watch != nullptr ? *watch : chain::Watch{},
                                              tables.policies.at(id), change.step.now());
  change.target = on.name;
  return ok({{"name", on.name}, {"status", name_of(status)}});
}

Preparation deploy(Call& call) {
  return [name = call.path("name")](const View& view) -> Prepared {
    const auto on = find_running(view, name);
    if (!on) return not_found("chain", "name");
    if (on->is_deployed())
      return [id = on->id](Change& change) { return status_after(change, id); };
    const auto blueprint = view.services.runner.prepare_deployment(name);
    if (!blueprint) return base::fail(blueprint);
    return [id = on->id, blueprint = *blueprint](Change& change) {
      order_deployment(change.services.chains, id, blueprint, change.step);
      return status_after(change, id);
    };
  };
}

Preparation resume(Call& call) {
  return [name = call.path("name")](const View& view) -> Prepared {
    const auto on = find_running(view, name);
    if (!on) return not_found("chain", "name");
    const auto from = view.services.runner.prepare_resumption(name);
    if (!from) return base::fail(from);
    return [id = on->id, was_halted = on->is_halted, from = *from](Change& change) -> Outcome {
      chain::Tables& tables = change.services.chains;
      if (tables.chains.at(id).is_halted != was_halted) {
        return refuse(409, "CONFLICT", "name", "its status has just changed; look at it again");
      }
      chain::resume(tables, id, from, change.step);
      return status_after(change, id);
    };
  };
}

Preparation acknowledge_strays(Call& call) {
  return [name = call.path("name")](const View& view) -> Prepared {
    const auto on = find_running(view, name);
    if (!on) return not_found("chain", "name");
    return [id = on->id](Change& change) -> Outcome {
      chain::acknowledge_strays(change.services.chains, id, change.step);
      return status_after(change, id);
    };
  };
}

}  // namespace
}  // namespace chain_operation

void add_chain_operation_routes(Router& router) {
  using enum Permission;
  router.query("GET", "/v1/chains", read_links, chain_operation::list);
  router.query("GET", "/v1/chains/{name}", read_links, chain_operation::get);
  router.stream("POST", "/v1/chains/{name}/keys", manage_keys, chain_operation::make_keys);
  router.prepared("POST", "/v1/chains/{name}/deploy", operate, chain_operation::deploy);
  router.prepared("POST", "/v1/chains/{name}/resume", operate, chain_operation::resume);
  router.prepared("POST", "/v1/chains/{name}/acknowledge-strays", manage_funds,
                  chain_operation::acknowledge_strays);
}

}  // namespace admin_api
