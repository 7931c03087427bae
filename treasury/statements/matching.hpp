#pragma once

#include "treasury/statements/rows.hpp"

// What a line of the pool's statement does to the books. docs/reconciliation.md has the postings.
namespace treasury::statements {

/// Begins a statement. The lines that are posted to its pool from now on are its own.
StatementId open_statement(Tables& tables, PostedStatement statement, tables::Step& step);

/// Asks for the cached rows that these lines need, all at once.
void load_for(Tables& tables, const PoolKey& pool, std::span<const Facts> lines,
              tables::Step& step);

/// Posts it where it belongs, or else to suspense. It fails only if a balance would pass the
/// ledger's limit, and then the caller must undo the step.
[[nodiscard]] base::Result<LineId> post_line(Tables& tables, const PoolKey& pool,
                                             const Facts& facts, const hsm::Sealed& narrative,
                                             tables::Step& step);

/// One of these is set.
struct Assignment {
  wallets::WalletId wallet;
  PaymentId payment;
  CreditId credit;
  LineId deposit;  ///< The credit line that a debit recalls.
  ledger::Role account{};
  NetId net;
  std::int64_t covers = 0;  ///< As in NetLine.
  BillId bill;
};

// The next three are for a line in suspense, and a `conflict` for any other. After a failure the
// caller must undo the step.

[[nodiscard]] base::Result<> assign(Tables& tables, LineId id, const Assignment& to,
                                    tables::Step& step);
/// Matches it as if it had just come, and fails with the cause if that would leave it in suspense.
[[nodiscard]] base::Result<> retry(Tables& tables, LineId id, tables::Step& step);
/// Orders a payment of a credit's amount to this account, which is sealed as a payout's is.
[[nodiscard]] base::Result<> send_back(Tables& tables, LineId id, const hsm::Sealed& creditor,
                                       tables::Step& step);

/// Call it for each payment that is rejected. If that was sending a line back, the line's money is
/// in suspense again, and this lists it there.
void note_rejected(Tables& tables, PaymentId id, tables::Step& step);

}  // namespace treasury::statements
