#pragma once

#include <vector>

#include "chain/evm/signature.hpp"

// What the owners of a Safe sign. Pure.
namespace chain {

struct SafeTransaction {
  Address to{};
  Word value{};
  std::string data;
  std::uint8_t operation = 0;  ///< 0 is a call, and 1 a delegatecall.
  Word safe_tx_gas{}, base_gas{}, gas_price{};
  Address gas_token{}, refund_receiver{};
  std::uint64_t nonce = 0;
};

/// The EIP-712 hash of Safe 1.3 and later, which binds the chain and the Safe.
[[nodiscard]] Word safe_transaction_hash(std::uint64_t chain_id, const Address& safe,
                                         const SafeTransaction& transaction);

struct OwnerSignature {
  Address owner{};
  Signature signature;
};

/// As `execTransaction` takes them: in the order of their owners' addresses.
[[nodiscard]] std::string join_signatures(std::vector<OwnerSignature> signatures);

}  // namespace chain
