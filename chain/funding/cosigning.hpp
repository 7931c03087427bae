#pragma once

#include "base/result.hpp"
#include "chain/evm/safe_transaction.hpp"
#include "chain/funding/purse_rows.hpp"
#include "tables/step.hpp"

namespace chain {

struct Tables;

/// Decides whether our cosigner may sign this for a `cosigner` source, and reserves what it could
/// move. The caller has checked the holder's signature, and lets ours out only once this is
/// durable. An error names the field as the API does, and has changed nothing.
[[nodiscard]] base::Result<> cosign(Tables& tables, SourceId source,
                                    const SafeTransaction& transaction, tables::Step& step);

}  // namespace chain
