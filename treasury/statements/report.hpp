#pragma once

#include <map>

#include "treasury/statements/rows.hpp"

namespace treasury::statements {

/// A pool's balance at the bank, held against the books. Root and source wallets are left out.
struct Reconciliation {
  PoolKey pool;
  std::int64_t bank_balance = 0;
  std::optional<PostedStatement> statement;  ///< The last one by then.
  std::int64_t digital_wallets = 0;
  std::int64_t card_wallets = 0;
  std::int64_t untyped_wallets = 0;
  /// Positive for money that is in the pool and not the customers', and negative for money of
  /// theirs that is elsewhere. None is zero.
  std::map<ledger::Role, std::int64_t> differences;

  [[nodiscard]] std::int64_t wallets() const {
    return digital_wallets + card_wallets + untyped_wallets;
  }
  /// Zero if the bank and the books agree.
  [[nodiscard]] std::int64_t unexplained() const;
};

/// What the report calls the balance of that role's accounts.
[[nodiscard]] std::string_view difference_name(ledger::Role role);

/// For each currency of that tenant or, with none, of every tenant. It reads every account, and
/// every posting after `at`. Fails only if a sum does not fit in 64 bits.
[[nodiscard]] base::Result<std::vector<Reconciliation>> reconcile(
    const tables::Reader& stored, base::TenantId tenant, base::Instant at = base::Instant::max());

/// All the card floats of one currency.
struct FloatReport {
  base::Currency currency{};
  std::int64_t bank_balance = 0;
  std::int64_t books = 0;  ///< What every tenant's `card_float` holds, and the platform's.
};

/// `pools` are those of every tenant, at the same time.
[[nodiscard]] std::vector<FloatReport> reconcile_floats(const tables::Reader& stored,
                                                        std::span<const Reconciliation> pools,
                                                        base::Instant at);

}  // namespace treasury::statements
