#pragma once

#include "acquiring/merchants.hpp"

// From a merchant's takings to its wallet, or through that to its bank.
namespace acquiring {

struct PayoutOrder {
  onboarding::MethodId method;  ///< One of the merchant's bank accounts. None for its wallet.
  std::int64_t amount = 0;      ///< Zero for all that there is.
  onboarding::ChallengeId approval;
};

[[nodiscard]] base::Result<Payout> pay_out(Tables& tables, const hsm::PersonKeys& persons,
                                           wallets::CustomerId merchant, const PayoutOrder& order,
                                           tables::Step& step);

[[nodiscard]] base::Result<Merchant> set_schedule(Tables& tables, Merchant merchant,
                                                  const Schedule& schedule, tables::Step& step);
/// It must be alone in its step. One that fails is recorded, and tried again on the next payday.
void pay_out_when_due(Tables& tables, const hsm::PersonKeys& persons, const DuePayout::Key& due,
                      tables::Step& step);

}  // namespace acquiring
