#pragma once

#include "treasury/statements/rows.hpp"

namespace treasury::statements {

/// Moves one line's money from where it is, the pool or suspense, to where it belongs. Each call
/// either does that, or moves nothing and gives Match::suspense with the cause.
class Matcher {
 public:
  Matcher(Tables& tables, const Line& line, ledger::Role whereabouts, tables::Step& step);

  /// By its references and its transaction code.
  [[nodiscard]] Result match();

  [[nodiscard]] Result to_wallet(wallets::WalletId id);
  [[nodiscard]] Result to_payment(PaymentId id);
  [[nodiscard]] Result to_credit(CreditId id);
  [[nodiscard]] Result to_bill(BillId id);
  [[nodiscard]] Result to_account(ledger::Role role);
  [[nodiscard]] Result to_net(NetId id, bool is_assigned, std::int64_t covers = 0);
  [[nodiscard]] Result recall(LineId deposit);

 private:
  [[nodiscard]] ledger::AccountId account(ledger::Role role);
  [[nodiscard]] wallets::Order order_to(ledger::AccountId other) const;
  [[nodiscard]] NetLine net_line(bool is_assigned, std::int64_t covers = 0) const;
  [[nodiscard]] Result on_float();
  [[nodiscard]] Result to_float_top_up(PaymentId id);
  [[nodiscard]] Result to_offramp_payment(CreditId id);
  [[nodiscard]] Result into_float();
  [[nodiscard]] Result move_to(ledger::AccountId other);
  [[nodiscard]] std::optional<Result> by_own_reference();
  [[nodiscard]] std::optional<Result> by_bill_reference();
  [[nodiscard]] LineId find_deposit(std::uint64_t wallet, std::uint64_t bank_reference);
  [[nodiscard]] bool is_ours(base::TenantId tenant, base::Currency currency) const;

  Tables& tables_;
  const Line& line_;
  tables::Step& step_;
  std::int64_t size_;  ///< Of its amount.
  bool is_credit_;
  ledger::AccountId via_;
};

/// Where a recall looks for this credit, or this debit for its deposit.
[[nodiscard]] std::vector<AlikeCredits::Key> alike_keys(const PoolKey& pool, const Facts& facts);

/// Puts the line with that result, and keeps the list of open items.
void record(Tables& tables, Line line, Result result, tables::Step& step);

}  // namespace treasury::statements
