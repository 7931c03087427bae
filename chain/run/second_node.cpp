#include "chain/run/second_node.hpp"

#include "chain/run/events.hpp"

namespace chain {
namespace {

std::vector<rpc::Log> large_credits(const tables::Reader& stored, const Chain& chain,
                                    std::span<const rpc::Log> logs, std::int64_t least) {
  std::vector<rpc::Log> large;
  std::set<Address> opened;  // By these very logs, so not yet in the store.
  for (const rpc::Log& raw : logs) {
    const Log log = decode_log(chain, raw).value_or(Log{});
    if (log.order == OrderKind::open) opened.insert(log.account);
    if (log.amount == 0 || log.amount < least) continue;
    const bool is_deposit =
        log.kind == LogKind::transfer &&
        (opened.contains(log.other) ||
         concerns_us(stored, chain.id, {.kind = log.kind, .other = log.other, .amount = 1}));
    if (is_deposit || log.order == OrderKind::hold) large.push_back(raw);
  }
  return large;
}

}  // namespace

base::Result<> ask_second_node(const Hub& hub, rpc::Client& client, const Chain& chain,
                               std::span<const rpc::Log> logs) {
  const std::optional<std::int64_t> least = hub.settings.second_node_from;
  if (!least || logs.empty()) return {};
  const auto large = read_from(hub.parts.store, [&](const tables::Reader& stored) {
    return large_credits(stored, chain, logs, *least);
  });
  if (!large) return base::fail(large);
  if (client.is_seconded(*large)) return {};
  return base::fail(base::ErrorCode::unavailable, "second_node_from",
                    "a second node has not confirmed a large hold or deposit");
}

}  // namespace chain
