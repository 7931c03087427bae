#pragma once

#include "admin-api/context.hpp"
#include "wallets/rows.hpp"

namespace admin_api {

/// A wallet's id for a wallet, and else the account's.
[[nodiscard]] inline Json show_account(const Context& context, const ledger::Account& account) {
  return is_wallet(account.role) ? context.show(wallets::WalletId{account.id.number})
                                 : context.show(account.id);
}

[[nodiscard]] inline std::optional<ledger::Role> parse_account_role(std::string_view name) {
  if (name == "unknown") return std::nullopt;
  for (unsigned number = 1; number <= UINT8_MAX; ++number) {
    const auto role = static_cast<ledger::Role>(number);
    if (name_of(role) == name) return role;
  }
  return std::nullopt;
}

}  // namespace admin_api
