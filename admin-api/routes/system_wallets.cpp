#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

Command create_system_wallet(Call& call) {
  using enum ledger::Role;
  const Field& body = call.body;
  const auto role = body.required("role").one_of({source, destination, receivable});
  const wallets::NewWallet asked{.currency = body.required("currency").currency(),
                                 .type = body.optional("type_id").id<wallets::WalletTypeId>(),
                                 .role = role.value_or(source),
                                 .name = body.required("name").label(wallets::max_name_bytes),
                                 .cap = role == receivable ? body.required("cap").amount() : 0};
  return [asked, slug = body.optional("tenant_id").slug()](Change& change) -> Outcome {
    const auto tenant = change.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    wallets::NewWallet opening = asked;
    opening.tenant = *tenant;
    const auto id = wallets::open_wallet(change.services.issuing.wallets, opening, change.step);
    if (!id) return base::fail(id);
    return created(wallet_json(change, *id));
  };
}

Command set_receivable_cap(Call& call) {
  return [id = call.path_id<wallets::WalletId>(),
          cap = call.body.required("cap").integer(0, base::max_amount)](Change& change) -> Outcome {
    wallets::Tables& tables = change.services.issuing.wallets;
    const wallets::Wallet* found = change.find(tables.wallets, id);
    if (found == nullptr ||
        tables.ledger.accounts.at(account_of(id)).role != ledger::Role::receivable) {
      return not_found("receivable");
    }
    wallets::Wallet wallet = *found;
    wallet.cap = cap;
    change.step.put(tables.wallets, wallet);
    return ok(wallet_json(change, id));
  };
}

Query list_system_wallets(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) -> Outcome {
    const auto tenant = view.tenant_or_default(paging.tenant);
    if (!tenant) return base::fail(tenant);
    const auto show = [&](const wallets::Wallet& wallet) { return wallet_json(view, wallet); };
    return Listing<wallets::Wallet>(view, paging, show).members<wallets::SystemWallet>(*tenant);
  };
}

}  // namespace

void add_system_wallet_routes(Router& router) {
  router.command("POST", "/v1/system-wallets", Permission::manage_funds, create_system_wallet);
  router.query("GET", "/v1/system-wallets", Permission::read_books, list_system_wallets);
  router.command("PATCH", "/v1/system-wallets/{id}", Permission::manage_funds, set_receivable_cap)
      .needs_second_operator = true;
}

}  // namespace admin_api
