#include "chain/run/calldata.hpp"

#include "base/text.hpp"
#include "chain/evm/abi.hpp"
#include "chain/evm/keccak.hpp"

namespace chain {
namespace {

bool has_safe(const Call& call) {
  return call.source.strategy == Strategy::cosigner || call.source.strategy == Strategy::maker;
}

std::string item_for(const Address& target, std::string_view signature,
                     const std::vector<abi::Value>& arguments) {
  return std::string(bytes_of(target)) + abi::call(signature, arguments);
}

}  // namespace

std::uint64_t gas_for(const Call& call) {
  return call.order.kind == OrderKind::open && has_safe(call) ? gas_for_new_safe : gas_for_order;
}

bool needs_session_key(const Call& call) {
  return call.order.kind == OrderKind::collect && has_safe(call);
}

Word session_digest(const Chain& chain, const Call& call) {
  return keccak256(
      abi::encode({chain.chain_id, chain.contracts.module, call.id, call.profile.address,
                   static_cast<std::uint64_t>(call.order.amount)}));
}

std::string order_item(const Contracts& contracts, const Call& call, base::Instant valid_until,
                       const Signature& by_session_key) {
  const auto amount = static_cast<std::uint64_t>(call.order.amount);
  const SourceProfile& profile = call.profile;
  switch (call.order.kind) {
    case OrderKind::open:
      if (!has_safe(call))
        return item_for(contracts.vaults, "open(bytes32,address)", {call.id, profile.holder});
      return item_for(contracts.accounts, "open(bytes32,address,address,address,uint256)",
                      {call.id, profile.holder, profile.cosigner, profile.session_key.address,
                       static_cast<std::uint64_t>(call.source.cap)});
    case OrderKind::hold:
      return item_for(
          contracts.escrow, "hold(bytes32,address,uint256,uint256)",
          {call.id, profile.address, amount,
           static_cast<std::uint64_t>(valid_until.time_since_epoch() / std::chrono::seconds(1))});
    case OrderKind::capture:
      return item_for(contracts.escrow, "capture(bytes32,bytes32,uint256)",
                      {call.id, call.hold_id, amount});
    case OrderKind::release:
      return item_for(contracts.escrow, "release(bytes32,bytes32,uint256)",
                      {call.id, call.hold_id, amount});
    case OrderKind::collect:
      if (!has_safe(call)) {
        return item_for(contracts.vaults, "collect(bytes32,address,uint256)",
                        {call.id, profile.address, amount});
      }
      return item_for(contracts.module, "collect(bytes32,address,uint256,uint8,bytes32,bytes32)",
                      {call.id, profile.address, amount, 27U + by_session_key.parity,
                       by_session_key.r, by_session_key.s});
    case OrderKind::withdraw:
      return item_for(contracts.vaults, "withdraw(bytes32,address,uint256)",
                      {call.id, profile.address, amount});
    case OrderKind::refund:
      return item_for(contracts.refunds, "refund(bytes32,address,uint256)",
                      {call.id, profile.address, amount});
    case OrderKind::none:
    case OrderKind::deploy: break;
  }
  base::broken_invariant("a batch has only orders of the contracts", __FILE__, __LINE__);
}

std::string batch_calldata(const std::vector<std::string>& items) {
  std::vector<abi::Value> calls;
  calls.reserve(items.size());
  for (const std::string& item : items) calls.push_back(abi::Value::bytes(item));
  return abi::call("batch(bytes[])", {abi::Value::array(calls)});
}

std::string creation_code(const Address& token, const Blueprint& blueprint) {
  const std::string code =
      base::from_hex(base::trim(compiled_contracts().front().content)).value_or("");
  base::invariant(!code.empty(), "the compiled contract is hex");
  return code + abi::encode({token, blueprint.offramp, blueprint.owner, blueprint.hold_key,
                             blueprint.settlement_key, blueprint.safe_singleton,
                             blueprint.safe_factory, blueprint.delay_seconds});
}

}  // namespace chain
