#pragma once

#include "treasury/partner/rows.hpp"

// Settling with the bank: the net position in `fiduciary`, and the fees that it has collected in
// `bank_fees_receivable`.
namespace treasury::partner {

struct Position {
  std::int64_t balance = 0;   ///< Positive is owed to the bank.
  std::int64_t expected = 0;  ///< What the bank has been asked to pay, and has not yet.

  [[nodiscard]] std::int64_t unsettled() const { return balance + expected; }
};

[[nodiscard]] Position position_of(const tables::Reader& stored,
                                   const ledger::SystemAccountKey& account);

struct Settlement {
  std::int64_t amount = 0;  ///< Positive is paid to the bank. At zero there is neither of the rest.
  PaymentId payment;
  CreditId credit;
};

/// Pays or claims all of the account that is unsettled. `bank` is needed only to pay.
[[nodiscard]] base::Result<Settlement> settle(Tables& tables, PaymentTables& payments,
                                              const ledger::SystemAccountKey& account,
                                              const wallets::BankAccount& bank, tables::Step& step);

}  // namespace treasury::partner
