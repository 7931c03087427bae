#pragma once

#include "onboarding/methods.hpp"

// Money between a wallet and a verified, active method.
namespace onboarding {

struct PaymentOrder {
  Direction direction{};
  wallets::WalletId wallet;    ///< The method's customer's. None for that of its account.
  wallets::ChannelId channel;  ///< None for the tenant's only one.
  std::int64_t amount = 0;
  ChallengeId approval;  ///< For a payout of high value.
};

/// A payout to a bank account joins the next payment file. Anything else waits for the partner,
/// and a payout's money is held meanwhile.
[[nodiscard]] base::Result<MethodPayment> order_payment(const Registry& registry,
                                                        const Method& method,
                                                        const PaymentOrder& order);
[[nodiscard]] bool needs_partner(const Method& method, Direction direction);

/// A top-up that the partner has taken reaches the wallet as any acquirer's does: once it has
/// cleared, or against the channel's receivable. `reference` is the id that the partner was given.
[[nodiscard]] base::Result<> conclude_payment(const Registry& registry, MethodPaymentId id,
                                              const std::string& reference, const Ruling& ruling);

}  // namespace onboarding
