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

/// For a command that pays an account which the caller types. A merchant's money, whoever asks, and
/// whatever an account sends itself, leaves only for a verified payment method.
[[nodiscard]] Command unless_a_merchants(wallets::WalletId from, std::string field,
                                         Command command);

}  // namespace admin_api
