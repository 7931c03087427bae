#pragma once

#include "admin-api/input.hpp"
#include "chain/evm/safe_transaction.hpp"

// The EVM's values in a request and in a reply.
namespace admin_api {

inline constexpr std::size_t max_calldata_bytes = std::size_t{16} << 10U;

[[nodiscard]] chain::Address read_evm_address(const Field& field);
[[nodiscard]] chain::Signature read_evm_signature(const Field& field);
/// All but `to` and `nonce` default to zero.
[[nodiscard]] chain::SafeTransaction read_safe_transaction(const Field& body);

/// Both give null for zero.
[[nodiscard]] Json evm_json(const chain::Address& address);
[[nodiscard]] Json evm_json(const chain::Word& word);

[[nodiscard]] JsonObject cosigned_json(const chain::Word& hash, const chain::OwnerSignature& holder,
                                       const chain::OwnerSignature& cosigner);

}  // namespace admin_api
