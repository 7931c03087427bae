#pragma once

#include "admin-api/router.hpp"

namespace admin_api {

void add_onboarding_routes(Router& router);

// For the routes that move money.

/// Spends a biometric approval on a transfer from that customer.
[[nodiscard]] base::Result<> use_biometric_approval(const Change& change,
                                                    onboarding::ChallengeId id,
                                                    wallets::CustomerId payer, base::Money amount,
                                                    wallets::WalletId to);

/// For a command that pays an account which the caller types. The money of someone who has
/// onboarded leaves only for a verified payment method, whoever asks.
[[nodiscard]] Command unless_an_accounts(wallets::WalletId from, std::string field,
                                         Command command);

}  // namespace admin_api
