#pragma once

#include "admin-api/router.hpp"
#include "wallets/rows.hpp"

namespace admin_api {

/// The rest of `POST /v1/transfers`, for a body whose `to` has a `bank_account`.
[[nodiscard]] Command transfer_to_bank(Call& call, wallets::WalletId from, base::Money amount,
                                       std::string description);

}  // namespace admin_api
