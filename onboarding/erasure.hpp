#pragma once

#include "onboarding/registry.hpp"

namespace onboarding {

/// Stops the customer for good, frees its login and its ID, and orders its key overwritten. It
/// posts nothing, and so refuses while a wallet has a balance or a hold, or a payment through one
/// of its methods has not arrived.
[[nodiscard]] base::Result<> erase_customer(const Registry& registry, wallets::CustomerId id,
                                            std::span<const wallets::WalletId> wallets);

}  // namespace onboarding
