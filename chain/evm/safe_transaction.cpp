#include "chain/evm/safe_transaction.hpp"

#include <algorithm>

#include "chain/evm/abi.hpp"
#include "chain/evm/keccak.hpp"

namespace chain {

Word safe_transaction_hash(std::uint64_t chain_id, const Address& safe,
                           const SafeTransaction& transaction) {
  static const Word domain_type =
      keccak256("EIP712Domain(uint256 chainId,address verifyingContract)");
  static const Word transaction_type = keccak256(
      "SafeTx(address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,"
      "uint256 baseGas,uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce)");
  const Word domain = keccak256(abi::encode({domain_type, chain_id, safe}));
  const Word content = keccak256(abi::encode(
      {transaction_type, transaction.to, transaction.value, keccak256(transaction.data),
       transaction.operation, transaction.safe_tx_gas, transaction.base_gas, transaction.gas_price,
       transaction.gas_token, transaction.refund_receiver, transaction.nonce}));
  return keccak256("\x19\x01" + abi::encode({domain, content}));
}

std::string join_signatures(std::vector<OwnerSignature> signatures) {
  std::ranges::sort(signatures, {}, [](const OwnerSignature& one) { return bytes_of(one.owner); });
  std::string joined;
  for (const OwnerSignature& one : signatures) joined += one.signature.bytes();
  return joined;
}

}  // namespace chain
