#pragma once

#include "chain/evm/signature.hpp"

namespace chain {

/// An EIP-1559 transaction with no access list. Pure.
struct EvmTransaction {
  std::uint64_t chain_id = 0;
  std::uint64_t nonce = 0;
  std::uint64_t tip_wei = 0;      ///< For each unit of gas.
  std::uint64_t max_fee_wei = 0;  ///< For each unit of gas, the tip included.
  std::uint64_t gas = 0;
  std::optional<Address> to;  ///< Empty to create a contract.
  Word value{};
  std::string data;

  /// The sender signs the keccak256 of these.
  [[nodiscard]] std::string unsigned_bytes() const;
  /// What is sent. Their keccak256 is the transaction's hash.
  [[nodiscard]] std::string signed_bytes(const Signature& signature) const;
};

/// From `signed_bytes`, to be signed again with other fees. Empty for any other bytes.
[[nodiscard]] std::optional<EvmTransaction> read_transaction(std::string_view bytes);

}  // namespace chain
