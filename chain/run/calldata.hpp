#pragma once

#include "base/embedded.hpp"
#include "chain/evm/signature.hpp"
#include "chain/funding/sending.hpp"

// What we send to the contracts. Pure.
namespace chain {

/// No transaction may have more (EIP-7825).
inline constexpr std::uint64_t max_transaction_gas = std::uint64_t{1} << 24U;
/// For a transaction to `batch`, before its orders.
inline constexpr std::uint64_t gas_for_batch = 60'000;
/// The contract's allowance of 300,000, what it must have left beyond that, and the calldata.
inline constexpr std::uint64_t gas_for_order = 325'000;
inline constexpr std::uint64_t gas_for_new_safe = 1'040'000;

[[nodiscard]] std::uint64_t gas_for(const Call& call);

/// Whether it collects from a Safe, for which its session key must sign `session_digest`.
[[nodiscard]] bool needs_session_key(const Call& call);
[[nodiscard]] Word session_digest(const Chain& chain, const Call& call);

/// One item of a batch: its target, and then its calldata. `valid_until` is for a hold.
[[nodiscard]] std::string order_item(const Contracts& contracts, const Call& call,
                                     base::Instant valid_until, const Signature& by_session_key);
[[nodiscard]] std::string batch_calldata(const std::vector<std::string>& items);

/// CardIssuer's, with its arguments.
[[nodiscard]] std::string creation_code(const Address& token, const Blueprint& blueprint);

/// Defined by the build.
[[nodiscard]] std::span<const base::EmbeddedFile> compiled_contracts();

}  // namespace chain
