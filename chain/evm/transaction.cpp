#include "chain/evm/transaction.hpp"

#include "chain/evm/rlp.hpp"

namespace chain {
namespace {

constexpr char eip1559_type = 2;

std::string unsigned_fields(const EvmTransaction& sent) {
  return rlp::number(sent.chain_id) + rlp::number(sent.nonce) + rlp::number(sent.tip_wei) +
         rlp::number(sent.max_fee_wei) + rlp::number(sent.gas) +
         rlp::bytes(sent.to ? bytes_of(*sent.to) : "") + rlp::number(sent.value) +
         rlp::bytes(sent.data) + rlp::list("");
}

}  // namespace

std::string EvmTransaction::unsigned_bytes() const {
  return eip1559_type + rlp::list(unsigned_fields(*this));
}

std::string EvmTransaction::signed_bytes(const Signature& signature) const {
  return eip1559_type + rlp::list(unsigned_fields(*this) + rlp::number(signature.parity) +
                                  rlp::number(signature.r) + rlp::number(signature.s));
}

}  // namespace chain
