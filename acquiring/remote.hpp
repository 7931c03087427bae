#pragma once

#include "acquiring/payee.hpp"

// Payments by a code or for an invoice: from a wallet, or on the pool's statement.
namespace acquiring {

/// Books it, whatever its fit. `payment` has its means, its amount and its payer. Empty only at the
/// ledger's limit.
[[nodiscard]] std::optional<Payment> receive(Tables& tables, const Payee& payee, Payment payment,
                                             tables::Step& step);
/// Takes it back from the merchant, even into debt, and so from its bill.
[[nodiscard]] bool take_back(Tables& tables, Payment payment, tables::Step& step);

/// A payee's refusal, as the API says it. `field` is where the payee was named.
[[nodiscard]] base::Error to_error(Reason refusal, std::string field);

struct WalletOrder {
  wallets::WalletId wallet;  ///< The caller has found that it is a customer's.
  std::int64_t amount = 0;   ///< Zero for what is asked.
  onboarding::ChallengeId approval;
};
[[nodiscard]] base::Result<Payment> pay_from_wallet(Tables& tables, const hsm::PersonKeys& persons,
                                                    const Payee& payee, const WalletOrder& order,
                                                    tables::Step& step);
/// With zero for `amount`, of all that is left.
[[nodiscard]] base::Result<Payment> refund_to_wallet(Tables& tables, const Payment& sale,
                                                     std::int64_t amount, tables::Step& step);

[[nodiscard]] std::unique_ptr<treasury::Bills> bills_for_statements(Tables& tables);

}  // namespace acquiring
