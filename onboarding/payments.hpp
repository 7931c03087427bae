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

/// Those of a customer that are with a partner or the bank, or are not yet settled in its wallet.
[[nodiscard]] std::vector<MethodPayment> payments_on_their_way(const Registry& registry,
                                                               const Dossier& dossier);

/// Commit it before each call to the partner, once the call before has ended, and call only if the
/// result is pending and `sent`. One that was never sent fails here if its wallet or its method has
/// been stopped since it was ordered. If it came from a backup, it is `stopped` instead.
[[nodiscard]] base::Result<MethodPayment> begin_sending(const Registry& registry,
                                                        MethodPaymentId id);
/// One that was never sent fails at once. Any other is `stopped` by the next `begin_sending`.
[[nodiscard]] base::Result<MethodPayment> stop_sending(const Registry& registry,
                                                       MethodPaymentId id);
void note_payment_overdue(const Registry& registry, MethodPaymentId id);

/// A top-up that the partner has taken reaches the wallet as any acquirer's does: once it has
/// cleared, or against the channel's receivable. `reference` is the id that the partner was given.
/// One that has ended is returned as it is.
[[nodiscard]] base::Result<MethodPayment> conclude_payment(const Registry& registry,
                                                           MethodPaymentId id,
                                                           const std::string& reference,
                                                           const Ruling& ruling);

}  // namespace onboarding
