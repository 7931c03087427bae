#include "admin-api/acquiring/common.hpp"

#include "admin-api/acquiring/routes.hpp"

namespace admin_api {
namespace takings {

AccountId read_account(const Call& call, const Field& object) {
  const Field given =
      call.caller.account ? object.optional("account_id") : object.required("account_id");
  return given ? given.id<AccountId>() : call.caller.account;
}

Answer<Merchant> find_merchant(const Change& change, AccountId id) {
  if (change.find(change.services.office.tables.accounts, id) == nullptr)
    return not_found("account", "account_id");
  auto merchant = open_merchant(change.services.acquiring, id, change.step);
  if (!merchant) return base::fail(merchant);
  return *merchant;
}

Answer<Merchant> find_merchant(const View& view, AccountId id) {
  const auto account = view.find<onboarding::Account>(id);
  if (!account) return not_found("account", "account_id");
  if (!account->is_merchant() || !account->was_approved())
    return refuse(409, "CONFLICT", "account_id", "it is not an approved merchant");
  if (auto merchant = view.stored.find<Merchant>({account->customer})) return *merchant;
  return Merchant{
      .id = {account->customer},
      .tenant = account->tenant,
      .account = id,
      .wallet = account->wallet,
      .currency = view.stored.at<ledger::Account>(account_of(account->wallet)).currency};
}

}  // namespace takings

void add_acquiring_routes(Router& router) {
  using namespace takings;
  for (const auto add : {add_bill_routes, add_collection_method_routes, add_counterparty_routes,
                         add_payment_routes, add_payout_routes, add_terminal_routes})
    add(router);
}

}  // namespace admin_api
