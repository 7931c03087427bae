#include "wallets/wallets.hpp"

#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/statement.hpp"
#include "issuing/tables.hpp"

namespace admin_api {
namespace {

using wallets::CustomerId;
using wallets::Wallet;
using wallets::WalletId;

JsonObject to_json(const Context& context, const Wallet& wallet, const ledger::Account& account) {
  return {{"id", context.show(wallet.id)},
          {"tenant_id", context.show(wallet.tenant)},
          {"customer_id", context.show(wallet.customer)},
          {"reference", Context::show(wallet.reference)},
          {"currency", Context::show(account.currency)},
          {"posted", account.posted},
          {"held", account.held},
          {"available", account.available()},
          {"created_at", Context::show(wallet.created)}};
}

ledger::Account account_of(const View& view, const Wallet& wallet) {
  return view.stored.at<ledger::Account>(wallets::account_of(wallet.id));
}

Command create_wallet(Call& call) {
  const wallets::NewWallet asked{
      .currency = call.body.required("currency").currency(),
      .customer = call.body.optional("customer_id").id<CustomerId>(),
      .reference = call.body.optional("reference").label(wallets::Reference::capacity)};
  return [asked, slug = call.body.optional("tenant_id").slug()](Change& change) -> Outcome {
    wallets::Tables& tables = change.services.issuing.wallets;
    const auto tenant = change.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    const wallets::Customer* customer = change.find(tables.customers, asked.customer);
    if (asked.customer && customer == nullptr) return not_found("customer", "customer_id");

    wallets::NewWallet wallet = asked;
    wallet.tenant = slug.empty() && customer != nullptr ? customer->tenant : *tenant;
    const auto id = wallets::open_wallet(tables, wallet, change.step);
    if (!id) return base::fail(id);
    return created(to_json(change, change.step.at(tables.wallets, *id),
                           tables.ledger.accounts.at(wallets::account_of(*id))));
  };
}

Query list_wallets(Call& call) {
  return [paging = Paging::by_tenant(call),
          customer = call.query.optional("customer_id").id<CustomerId>(),
          reference = call.query.optional("reference").text(wallets::Reference::capacity)](
             const View& view) -> Outcome {
    if (customer && !view.find<wallets::Customer>(customer)) {
      return not_found("customer", "customer_id");
    }
    const Listing<Wallet> listing(view, paging, [&](const Wallet& wallet) -> Json {
      if (customer && wallet.customer != customer) return {};
      return to_json(view, wallet, account_of(view, wallet));
    });
    if (!reference.empty()) {
      return listing.by_reference(reference, &wallets::WalletByReference::wallet);
    }
    return customer ? listing.members<wallets::CustomerWallet>(customer) : listing.all();
  };
}

Query get_wallet(Call& call) {
  return [id = call.path_id<WalletId>()](const View& view) -> Outcome {
    const auto wallet = view.find<Wallet>(id);
    if (!wallet) return not_found("wallet");
    return ok(to_json(view, *wallet, account_of(view, *wallet)));
  };
}

Query get_statement(Call& call) {
  return [id = call.path_id<WalletId>(), paging = Paging(call)](const View& view) -> Outcome {
    const auto wallet = view.find<Wallet>(id);
    if (!wallet) return not_found("wallet");
    return statement_page(view, account_of(view, *wallet), paging);
  };
}

}  // namespace

void add_wallet_routes(Router& router) {
  router.command("POST", "/v1/wallets", Permission::manage_customers, create_wallet);
  router.query("GET", "/v1/wallets", Permission::read, list_wallets);
  router.query("GET", "/v1/wallets/{id}", Permission::read, get_wallet);
  router.query("GET", "/v1/wallets/{id}/statement", Permission::read, get_statement);
}

}  // namespace admin_api
