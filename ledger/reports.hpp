#pragma once

#include <optional>
#include <vector>

#include "base/result.hpp"
#include "ledger/rows.hpp"
#include "tables/reader.hpp"

namespace ledger {

struct StatementLine {
  Posting posting;
  Line line;  ///< The account's own.
};

/// Up to `limit` of an account's lines, newest first, from `from` or else from its last posting.
/// The last one's `line.previous` is where the next page starts. Empty if `from` is another's.
[[nodiscard]] std::vector<StatementLine> statement(const tables::Reader& stored,
                                                   const Account& account, PostingId from,
                                                   std::size_t limit);

/// All accounts of one tenant, role and currency.
struct TrialBalanceLine {
  SystemAccountKey group;
  std::uint64_t accounts = 0;
  std::int64_t debit = 0;   ///< The sum of the negative balances, as a positive number.
  std::int64_t credit = 0;  ///< The sum of the positive ones.
  std::int64_t held = 0;
};

struct TrialBalanceTotal {
  base::Currency currency{};
  std::int64_t debit = 0;
  std::int64_t credit = 0;
};

struct TrialBalance {
  std::vector<TrialBalanceLine> lines;  ///< By currency, tenant and role.
  std::vector<TrialBalanceTotal> totals;

  [[nodiscard]] bool balances() const;
};

/// Adds up every account, or one tenant's. Fails only if a sum does not fit in 64 bits.
[[nodiscard]] base::Result<TrialBalance> trial_balance(const tables::Reader& stored,
                                                       std::optional<base::TenantId> tenant);
/// The same, with each account as `adjust` makes it.
[[nodiscard]] base::Result<TrialBalance> trial_balance(const tables::Reader& stored,
                                                       std::optional<base::TenantId> tenant,
                                                       base::FunctionRef<Account(Account)> adjust);

}  // namespace ledger
