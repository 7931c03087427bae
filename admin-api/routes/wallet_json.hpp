#pragma once

#include "admin-api/context.hpp"
#include "admin-api/input.hpp"
#include "wallets/tables.hpp"

// What the routes of wallets, channels, tariffs and transfers share.
namespace admin_api {

[[nodiscard]] JsonObject wallet_json(const View& view, const wallets::Wallet& wallet);
[[nodiscard]] JsonObject wallet_json(const Change& change, wallets::WalletId id);

[[nodiscard]] JsonObject transfer_json(const View& view, const wallets::Transfer& transfer);
[[nodiscard]] JsonObject transfer_json(const Change& change, wallets::TransferId id);

/// {"tariff_id","commission","stamp_tax","total"}
[[nodiscard]] JsonObject charge_json(const Context& context, const wallets::Charge& charge);

/// Reads `wallet_id` or `friendly_id`, of which the object must have one.
[[nodiscard]] wallets::WalletId read_wallet_name(const Field& object);
inline constexpr std::size_t max_account_holder_bytes = 140;
/// {"holder","iban","bic"}, where `iban` may be a NIB. Empty if it was not given.
[[nodiscard]] wallets::BankAccount read_bank_account(const Field& object);
/// Null for an empty one.
[[nodiscard]] Json account_at_bank_json(const wallets::BankAccount& account);
[[nodiscard]] wallets::Flow read_flow(const Field& field);

}  // namespace admin_api
