#pragma once

#include <map>

#include "chain/evm/abi.hpp"
#include "chain/evm/keccak.hpp"
#include "chain/evm/transaction.hpp"
#include "tests/chain/fake_node.hpp"

namespace chain {

/// geth's pool for one sender, where anvil's is more lenient. It runs no code, but a creation emits
/// `Deployed`. Each request for the head makes a block, and the fourth below that is final.
struct FakeGeth {
  struct Pooled {
    EvmTransaction transaction;
    Word hash{};
    std::uint64_t block = 0;  ///< Once it is mined.
  };

  static constexpr Address issuer{9};

  std::uint64_t head = 100;
  std::uint64_t forked_at = UINT64_MAX;  ///< From here on, blocks have other hashes.
  std::uint64_t base_fee = 1'000;
  std::uint64_t least_tip = 0;  ///< To be mined.
  std::uint64_t nonce = 0;
  std::uint64_t wei = 1'000'000'000'000'000'000;
  std::map<std::uint64_t, Pooled> pool;
  std::vector<Pooled> mined;
  std::vector<Pooled> accepted;
  int underpriced = 0;
  std::function<void(const std::string&)> on_send = [](const std::string& /*raw*/) {};

  rpc::Answer answer(std::string_view method, const rpc::Json& params) {
    if (method == "eth_getBlockByNumber") return block(params.at(0));
    if (method == "eth_sendRawTransaction") return take(rpc::read_data(params.at(0)).value());
    if (method == "eth_getTransactionReceipt") return receipt(params.at(0));
    if (method == "eth_getTransactionCount") return quantity(nonce);
    if (method == "eth_getBalance") return quantity(wei);
    if (method == "eth_estimateGas") return quantity(5'000'000);
    if (method == "eth_getLogs") return rpc::Json(boost::json::array());
    const bool asks_key = params.at(0).at("to") == rpc::Json(format_hex(bytes_of(issuer)));
    return rpc::Json(asks_key ? "0x" : format_word(word_of(6)));
  }

  void mine() {
    ++head;
    for (auto next = pool.find(nonce); next != pool.end(); next = pool.find(++nonce)) {
      const EvmTransaction& offered = next->second.transaction;
      if (offered.tip_wei < least_tip || offered.max_fee_wei < base_fee) return;
      mined.emplace_back(pool.extract(next).mapped()).block = head;
    }
  }

 private:
  static rpc::Json quantity(std::uint64_t number) { return rpc::Json(rpc::write_quantity(number)); }

  [[nodiscard]] std::string hash_of(std::uint64_t number) const {
    return format_word(word_of(number + (number >= forked_at ? 2'000'000 : 1'000'000)));
  }

  rpc::Json block(const rpc::Json& tag) {
    if (tag == "latest") mine();
    const std::uint64_t number = rpc::read_number(tag).value_or(tag == "latest" ? head : head - 4);
    const auto seconds = base::wall_clock().time_since_epoch() / std::chrono::seconds(1);
    rpc::Json json = fake_block(number, static_cast<std::uint64_t>(seconds), base_fee);
    json.at("hash") = hash_of(number);
    json.at("parentHash") = hash_of(number - 1);
    return json;
  }

  rpc::Answer take(const std::string& raw) {
    on_send(raw);
    const Pooled offer{read_transaction(raw).value_or(EvmTransaction()), keccak256(raw)};
    if (offer.transaction.nonce < nonce) return FakeNode::fault(-32000, "nonce too low");
    if (const auto old = pool.find(offer.transaction.nonce); old != pool.end()) {
      if (old->second.hash == offer.hash) return FakeNode::fault(-32000, "already known");
      const auto is_enough = [&](std::uint64_t EvmTransaction::* fee) {
        const std::uint64_t was = old->second.transaction.*fee;
        return offer.transaction.*fee > was && offer.transaction.*fee >= was * 110 / 100;
      };
      if (!is_enough(&EvmTransaction::tip_wei) || !is_enough(&EvmTransaction::max_fee_wei)) {
        ++underpriced;
        return FakeNode::fault(-32000, "replacement transaction underpriced");
      }
    }
    accepted.push_back(pool[offer.transaction.nonce] = offer);
    return rpc::Json(format_word(offer.hash));
  }

  [[nodiscard]] rpc::Json receipt(const rpc::Json& hash) const {
    const auto found =
        std::ranges::find(mined, parse_word(hash.as_string()).value(), &Pooled::hash);
    if (found == mined.end()) return nullptr;
    const boost::json::object place{{"transactionHash", hash},
                                    {"blockNumber", quantity(found->block)},
                                    {"blockHash", hash_of(found->block)}};
    boost::json::object log = place;
    log.insert({{"address", format_address(issuer)},
                {"topics",
                 boost::json::array(1, rpc::Json(format_word(keccak256(
                                           "Deployed(address,address,address,address,address)"))))},
                {"data", format_hex(abi::encode({1, 2, 3, 4, 5}))},
                {"logIndex", "0x0"}});
    boost::json::object receipt = place;
    receipt.insert({{"status", "0x1"},
                    {"gasUsed", "0x64"},
                    {"effectiveGasPrice", quantity(1'000'000'000)},
                    {"logs", boost::json::array(found->transaction.to ? 0 : 1, log)}});
    return receipt;
  }
};

}  // namespace chain
