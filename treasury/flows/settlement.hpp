#pragma once

#include "treasury/payments/payments.hpp"

// What the pool owes to partners and to the card float. Each payment takes its amount off the
// account that owed it, so running any of these again pays nothing twice.
namespace treasury {

inline constexpr std::size_t max_settlement_payments = 100;

struct PartnerSettlement {
  struct Skipped {
    wallets::WalletId destination;
    base::Money balance;
    std::string cause;
  };

  std::vector<PaymentId> payments;
  std::vector<Skipped> skipped;
  bool has_more = false;
};

/// Orders one payment for each destination wallet that owes something, or only for `only`.
[[nodiscard]] PartnerSettlement settle_partners(PaymentTables& tables, base::TenantId tenant,
                                                wallets::WalletId only, tables::Step& step);

struct FloatTopUp {
  std::int64_t shortfall = 0;
  PaymentId payment;  ///< None if there was no shortfall.
};

/// Orders what brings card_float back to its target, after the nets that it has paid.
/// If it fails, the caller must undo the step.
[[nodiscard]] base::Result<FloatTopUp> top_up_float(PaymentTables& tables, PoolKey key,
                                                    tables::Step& step);

/// Whether less than half of its target is left.
[[nodiscard]] bool is_float_low(const tables::Reader& stored, const PoolAccount& pool);

}  // namespace treasury
