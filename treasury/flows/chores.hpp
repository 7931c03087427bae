#pragma once

#include <variant>

#include "treasury/flows/tables.hpp"

// What no request asks for. Find it in a snapshot, do each in a step of its own, and repeat until
// there is none. Doing one again, or late, does no harm.
namespace treasury {

/// A share's next page, a token to expire, a top-up to reopen, or a float that is low.
using Chore = std::variant<ShareId, WithdrawalId, TopUpId, PoolKey>;

/// Some of what is due.
[[nodiscard]] std::vector<Chore> find_chores(const tables::Reader& stored, base::Instant now);
void do_chore(FlowTables& tables, const Chore& chore, tables::Step& step);

}  // namespace treasury
