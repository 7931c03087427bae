#pragma once

#include "chain/funding/sending.hpp"
#include "chain/funding/watching.hpp"
#include "chain/rpc/client.hpp"

// What the contracts' logs mean. Pure. Anyone can emit any log, so the emitter is always checked.
namespace chain {

/// For all that `decode_log` and `may_change_blocking` look for. None before the deployment.
[[nodiscard]] std::vector<rpc::Filter> filters_of(const Chain& chain);

/// Empty if it means nothing to us. A Safe's event has its emitter, whoever that is, for `account`.
[[nodiscard]] std::optional<Log> decode_log(const Chain& chain, const rpc::Log& log);

/// Whether the token's pause or blacklist, or the offramp, may have changed.
[[nodiscard]] bool may_change_blocking(const Chain& chain, const rpc::Log& log);

/// Empty unless it is the receipt of a successful deployment.
[[nodiscard]] std::optional<Contracts> deployed_by(const rpc::Receipt& receipt);

/// `payer` matters only for a hold.
[[nodiscard]] Verdict verdict_of(const Chain& chain, const Order& order, const Address& payer,
                                 const rpc::Receipt& receipt);

}  // namespace chain
