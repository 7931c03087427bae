#include "chain/run/events.hpp"

#include "chain/evm/abi.hpp"
#include "chain/evm/keccak.hpp"

namespace chain {
namespace {

enum class Emitter : std::uint8_t {
  any_safe,
  token,
  issuer,
  escrow,
  vaults,
  accounts,
  module,
  refunds
};

struct Event {
  Event(Emitter by, std::string_view signature, LogKind meaning = {}, OrderKind of_order = {})
      : emitter(by), topic(keccak256(signature)), kind(meaning), order(of_order) {}

  Emitter emitter;
  Word topic;
  LogKind kind;
  OrderKind order;
};

const std::vector<Event>& known_events() {
  using enum Emitter;
  using enum LogKind;
  static const std::vector<Event> events{
      {token, "Transfer(address,address,uint256)", transfer},
      {token, "Blacklisted(address)", blacklisted},
      {token, "UnBlacklisted(address)", unblacklisted},
      {token, "Pause()"},
      {token, "Unpause()"},
      {issuer, "OfframpChanged(address,uint256)"},
      {escrow, "Held(bytes32,address,uint256)", order_done, OrderKind::hold},
      {escrow, "Captured(bytes32,address,uint256,bytes32)", order_done, OrderKind::capture},
      {escrow, "Released(bytes32,address,uint256,bytes32)", order_done, OrderKind::release},
      {escrow, "Reclaimed(bytes32,address,uint256)", reclaimed},
      {vaults, "Opened(bytes32,address,uint256)", order_done, OrderKind::open},
      {vaults, "Collected(bytes32,address,uint256)", order_done, OrderKind::collect},
      {vaults, "Withdrawn(bytes32,address,uint256)", order_done, OrderKind::withdraw},
      {vaults, "ExitStarted(address,uint256)", exit_started},
      {vaults, "ExitCancelled(address,uint256)", exit_cancelled},
      {vaults, "ExitFinished(address,uint256)", exit_finished},
      {accounts, "Opened(bytes32,address,uint256)", order_done, OrderKind::open},
      {module, "Collected(bytes32,address,uint256)", order_done, OrderKind::collect},
      {module, "ExitStarted(address,uint256)", exit_started},
      {module, "ExitCancelled(address,uint256)", exit_cancelled},
      {module, "ExitFinished(address,uint256)", exit_finished},
      {module, "CapSet(address,uint256)", cap_set},
      {module, "SessionKeySet(address,uint256)", session_key_set},
      {refunds, "Refunded(bytes32,address,uint256)", order_done, OrderKind::refund},
      {any_safe, "ExecutionSuccess(bytes32,uint256)", nonce_used},
      {any_safe, "ExecutionFailure(bytes32,uint256)", nonce_used},
      {any_safe, "AddedOwner(address)", safe_changed},
      {any_safe, "RemovedOwner(address)", safe_changed},
      {any_safe, "ChangedThreshold(uint256)", safe_changed},
      {any_safe, "ChangedGuard(address)", safe_changed},
      {any_safe, "ChangedModuleGuard(address)", safe_changed},
      {any_safe, "ChangedFallbackHandler(address)", safe_changed},
      {any_safe, "EnabledModule(address)", safe_changed},
      {any_safe, "DisabledModule(address)", safe_changed}};
  return events;
}

/// Empty if it may be anyone.
std::optional<Address> address_of_emitter(const Chain& chain, Emitter emitter) {
  switch (emitter) {
    case Emitter::token: return chain.token;
    case Emitter::issuer: return chain.contracts.issuer;
    case Emitter::escrow: return chain.contracts.escrow;
    case Emitter::vaults: return chain.contracts.vaults;
    case Emitter::accounts: return chain.contracts.accounts;
    case Emitter::module: return chain.contracts.module;
    case Emitter::refunds: return chain.contracts.refunds;
    case Emitter::any_safe: break;
  }
  return std::nullopt;
}

/// Null if it is none that we know.
const Event* event_in(const Chain& chain, const rpc::Log& log) {
  if (log.topics.empty()) return nullptr;
  const auto found = std::ranges::find_if(known_events(), [&](const Event& event) {
    return event.topic == log.topics[0] &&
           address_of_emitter(chain, event.emitter).value_or(log.emitter) == log.emitter;
  });
  return found == known_events().end() ? nullptr : &*found;
}

/// Counted from 0, and zero if there is none. In all these events the indexed ones come first.
Word argument_of(const rpc::Log& log, std::size_t index) {
  const std::size_t place = index + 1;
  if (place < log.topics.size()) return log.topics[place];
  return abi::word_at(log.data, place - log.topics.size()).value_or(Word{});
}

Address address_argument(const rpc::Log& log, std::size_t index) {
  return address_in(argument_of(log, index)).value_or(Address{});
}

Verdict refusal_of(const Order& order, const rpc::Log& refused) {
  const Word selector = argument_of(refused, 1);
  const auto is = [&](std::string_view error) {
    return bytes_of(selector).starts_with(bytes_of(abi::selector(error)));
  };
  const std::int64_t detail = amount_of(argument_of(refused, 2));
  if (is("Short(uint256)")) return {order.id, Cause::no_funds, detail};
  if (is("NotAllowed(uint256)")) return {order.id, Cause::no_allowance, detail};
  if (is("OverCap(uint256)"))
    return {order.id, Cause::over_cap, std::max<std::int64_t>(order.amount - detail, 0)};
  return {order.id, is("Expired()") ? Cause::expired : Cause::refused};
}

}  // namespace

std::vector<rpc::Filter> filters_of(const Chain& chain) {
  if (!chain.is_deployed()) return {};
  const auto add_once = [](auto& list, const auto& value) {
    if (std::ranges::find(list, value) == list.end()) list.push_back(value);
  };
  rpc::Filter ours{.topics = {{}}};
  // Safes are too many to name, and one may be made in the very blocks that are asked for.
  rpc::Filter safes{.topics = {{}}};
  for (const Event& event : known_events()) {
    const auto emitter = address_of_emitter(chain, event.emitter);
    if (emitter) add_once(ours.emitters, *emitter);
    add_once((emitter ? ours : safes).topics[0], event.topic);
  }
  return {ours, safes};
}

std::optional<Log> decode_log(const Chain& chain, const rpc::Log& log) {
  static const Word enabled_module = keccak256("EnabledModule(address)");
  const Event* event = event_in(chain, log);
  if (event == nullptr || event->kind == LogKind::none) return std::nullopt;
  if (event->topic == enabled_module && address_argument(log, 0) == chain.contracts.module)
    return std::nullopt;
  Log decoded{
      .place = {log.block, static_cast<std::uint32_t>(log.index)},
      .kind = event->kind,
      .account = event->emitter == Emitter::any_safe ? log.emitter : address_argument(log, 0),
      .transaction_hash = log.transaction};
  switch (event->kind) {
    case LogKind::transfer:
      decoded.other = address_argument(log, 1);
      decoded.amount = amount_of(argument_of(log, 2));
      break;
    case LogKind::order_done:
    case LogKind::reclaimed:
      decoded.id = argument_of(log, 0);
      decoded.account = address_argument(log, 1);
      decoded.amount = amount_of(argument_of(log, 2));
      decoded.order = event->order;
      decoded.hold = order_named(chain, argument_of(log, 3));
      break;
    case LogKind::exit_started:
    case LogKind::cap_set: decoded.amount = amount_of(argument_of(log, 1)); break;
    case LogKind::session_key_set: decoded.other = address_argument(log, 1); break;
    default: break;
  }
  return decoded;
}

bool may_change_blocking(const Chain& chain, const rpc::Log& log) {
  const Event* event = event_in(chain, log);
  return event != nullptr && (event->kind == LogKind::none || event->kind == LogKind::blacklisted ||
                              event->kind == LogKind::unblacklisted);
}

std::optional<Contracts> deployed_by(const rpc::Receipt& receipt) {
  static const Word deployed = keccak256("Deployed(address,address,address,address,address)");
  for (const rpc::Log& log : receipt.logs) {
    if (!receipt.succeeded || log.topics.empty() || log.topics[0] != deployed) continue;
    return Contracts{log.emitter,
                     address_argument(log, 0),
                     address_argument(log, 1),
                     address_argument(log, 2),
                     address_argument(log, 3),
                     address_argument(log, 4)};
  }
  return std::nullopt;
}

Verdict verdict_of(const Chain& chain, const Order& order, const Address& payer,
                   const rpc::Receipt& receipt) {
  static const Word refused = keccak256("Refused(bytes32,bytes4,uint256)");
  if (!receipt.succeeded) return {order.id, Cause::reverted};
  if (order.kind == OrderKind::deploy && deployed_by(receipt)) return {order.id};
  const Word id = onchain_id(chain, order.id);
  for (const rpc::Log& log : receipt.logs) {
    if (log.topics.size() < 2 || log.topics[1] != id) continue;
    if (log.emitter == chain.contracts.issuer && log.topics[0] == refused)
      return refusal_of(order, log);
    const Event* event = event_in(chain, log);
    if (event == nullptr || event->order != order.kind) continue;
    const bool is_as_asked =
        argument_of(log, 1) == word_of(payer) && amount_of(argument_of(log, 2)) == order.amount;
    if (order.kind != OrderKind::hold || is_as_asked) return {order.id};
  }
  return {order.id, Cause::refused};
}

}  // namespace chain
