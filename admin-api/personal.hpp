#pragma once

#include "admin-api/context.hpp"
#include "base/log.hpp"
#include "store/vault.hpp"

namespace admin_api {

/// What `open` unseals about a customer. Staff get blanks if the person's key is damaged, so that
/// they can still list the others and block this one.
template <class Open>
[[nodiscard]] auto personal_data(const Context& context, wallets::CustomerId customer, Open open) {
  try {
    return open();
  } catch (const store::Vault::LostShare&) {
    if (context.caller.account) throw;
    base::log::error("the vault's key of customer {} is damaged; run verify",
                     context.services.ids.format(customer));
    return decltype(open()){};
  }
}

}  // namespace admin_api
