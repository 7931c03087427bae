#pragma once

#include "onboarding/registry.hpp"

namespace onboarding {

/// What may keep a customer from being erased, as a snapshot had it.
struct Holdings {
  std::vector<wallets::WalletId> wallets;
  bool has_money_on_its_way = false;
  std::uint32_t payments_ordered = 0;
};
[[nodiscard]] Holdings holdings_of(const tables::Reader& stored, wallets::CustomerId id,
                                   std::vector<wallets::WalletId> wallets);

/// Stops the customer for good, frees its login and its ID, and orders its key overwritten. It
/// posts nothing, and so refuses while a wallet has a balance or a hold, or a payment through one
/// of its methods has not arrived.
[[nodiscard]] base::Result<> erase_customer(const Registry& registry, wallets::CustomerId id,
                                            const Holdings& holdings);

}  // namespace onboarding
