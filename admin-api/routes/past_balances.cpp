#include "admin-api/routes/accounts.hpp"
#include "admin-api/routes/routes.hpp"
#include "ledger/past.hpp"

namespace admin_api {
namespace {

Query past_balance(const Call& call, ledger::AccountId id, bool of_wallet) {
  const Field given = call.query.optional("at");
  const std::optional<base::Instant> at = given ? std::optional(given.instant()) : std::nullopt;
  return [id, of_wallet, at](const View& view) -> Outcome {
    const auto account = view.find<ledger::Account>(id);
    if (!account || is_wallet(account->role) != of_wallet) {
      return not_found(of_wallet ? "wallet" : "system account");
    }
    const base::Result<ledger::PastBalance> then =
        at ? ledger::balance_at(view.stored, *account, *at)
           : ledger::PastBalance{account->posted, account->last_posting};
    if (!then) return base::fail(then);
    return ok({{"id", show_account(view, *account)},
               {"at", base::format_instant(at.value_or(base::wall_clock()))},
               {"currency", Context::show(account->currency)},
               {"posted", then->posted},
               {"last_posting_id", view.show(then->last_posting)}});
  };
}

}  // namespace

void add_past_balance_routes(Router& router) {
  router.query("GET", "/v1/wallets/{id}/balance", Permission::read, [](Call& call) {
    return past_balance(call, wallets::account_of(call.path_id<wallets::WalletId>()), true);
  });
  router.query("GET", "/v1/system-accounts/{id}/balance", Permission::read_books, [](Call& call) {
    return past_balance(call, call.path_id<ledger::AccountId>(), false);
  });
}

}  // namespace admin_api
