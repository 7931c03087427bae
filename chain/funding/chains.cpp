#include "chain/funding/chains.hpp"

#include "chain/funding/orders.hpp"

namespace chain {
namespace {

/// A restore raises the numbers of new rows, so a chain takes the first free one: it is a part of
/// its currencies' numbers.
ChainId place_of(const Tables& tables, std::string_view name) {
  for (ChainId id{1}; id.number <= max_chains; ++id.number) {
    const Chain* chain = tables.chains.find(id);
    if (chain == nullptr || chain->name == name) return id;
  }
  return {};
}

}  // namespace

base::Result<ChainId> register_chain(Tables& tables, const Registration& asked,
                                     tables::Step& step) {
  const ChainId id = place_of(tables, asked.name);
  const std::string place = "chain " + asked.name;
  if (!id) {
    return base::fail(base::ErrorCode::limit_exceeded, place,
                      fmt::format("a data folder may have had {} chains", max_chains));
  }
  const Chain* known = tables.chains.find(id);
  Chain chain = known != nullptr ? *known : Chain{.id = id, .name = asked.name, .salt = asked.salt};
  const bool is_in_use = chain.blueprint.delay_seconds != 0;
  const bool is_same = chain.chain_id == asked.chain_id && chain.token == asked.token;
  if (is_in_use && !is_same) {
    return base::fail(base::ErrorCode::conflict, place,
                      "it has contracts, so its chain_id and token cannot change; use a new name");
  }
  if (!is_same) {
    step.put(tables.watches, Watch{{id}});
    step.put(tables.exposures, Exposure{{id}});
  }
  const bool is_restored = std::exchange(chain.epoch, asked.epoch) != asked.epoch;
  chain.is_paused = chain.is_paused || (is_restored && is_in_use);
  chain.chain_id = asked.chain_id;
  chain.token = asked.token;
  if (!is_same || is_restored) step.put(tables.chains, chain);
  tables.policies[id] = asked.policy;
  return id;
}

std::optional<Chain> find_chain(const tables::Reader& stored, std::string_view name) {
  std::optional<Chain> found;
  stored.all<Chain>([&](const Chain& chain) {
    if (chain.name == name) found = chain;
  });
  return found;
}

void order_deployment(Tables& tables, ChainId id, const Blueprint& blueprint, tables::Step& step) {
  Chain chain = tables.chains.at(id);
  if (chain.blueprint.delay_seconds != 0) return;
  chain.blueprint = blueprint;
  step.put(tables.chains, chain);
  place_order(tables, {.chain = id, .kind = OrderKind::deploy}, step);
}

void acknowledge_strays(Tables& tables, ChainId id, tables::Step& step) {
  Watch watch = tables.watches.at({id});
  watch.strays = 0;
  watch.stray_amount = 0;
  step.put(tables.watches, watch);
}

void resume(Tables& tables, ChainId id, const Resumption& from, tables::Step& step) {
  Chain chain = tables.chains.at(id);
  if (std::exchange(chain.is_halted, false)) {
    Watch watch = tables.watches.at({id});
    watch.final = from.final;
    watch.seen = {from.final.number, from.final.hash, {}};
    step.put(tables.watches, watch);
  }
  if (std::exchange(chain.is_paused, false)) {
    chain.settles_from = std::max(chain.settles_from, from.head);
  }
  step.put(tables.chains, chain);
}

}  // namespace chain
