#pragma once

#include <cstdint>
#include <unordered_map>

#include "ledger/rows.hpp"
#include "tables/findings.hpp"
#include "tables/reader.hpp"

namespace ledger {

/// For each account, what the operations that own its holds say they are holding.
using ClaimedHolds = std::unordered_map<AccountId, std::int64_t, tables::KeyHash>;

/// Checks that each posting balances and carries on from the one before it in each account, that
/// each account is the sum of its lines, and that it holds exactly what is claimed.
void verify(const tables::Reader& stored, const ClaimedHolds& holds, tables::Findings& findings);

}  // namespace ledger
