#include "wallets/wallets.hpp"

#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/statement.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "issuing/tables.hpp"
#include "wallets/friendly_id.hpp"

namespace admin_api {
namespace {

using wallets::CustomerId;
using wallets::Wallet;
using wallets::WalletId;

ledger::Account account_of(const View& view, const Wallet& wallet) {
  return view.stored.at<ledger::Account>(wallets::account_of(wallet.id));
}

Command create_wallet(Call& call) {
  const wallets::NewWallet asked{
      .currency = call.body.required("currency").currency(),
      .customer = call.body.optional("customer_id").id<CustomerId>(),
      .reference = call.body.optional("reference").label(wallets::Reference::capacity),
      .type = call.body.optional("type_id").id<wallets::WalletTypeId>()};
  return [asked, slug = call.body.optional("tenant_id").slug()](Change& change) -> Outcome {
    wallets::Tables& tables = change.services.issuing.wallets;
    const auto tenant = change.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    const wallets::Customer* customer = change.find(tables.customers, asked.customer);
    if (asked.customer && customer == nullptr) return not_found("customer", "customer_id");

    wallets::NewWallet wallet = asked;
    wallet.tenant = slug.empty() && customer != nullptr ? customer->tenant : *tenant;
    // With no type it has no limit, which is only for those who may change limits anyway.
    if (!wallet.type && customer != nullptr && !customer->typed_wallets.empty() &&
        !change.caller.may(Permission::manage_products)) {
      return refuse(422, "REQUIRED", "type_id",
                    "is required, since the customer's wallets have types");
    }
    const auto id = wallets::open_wallet(tables, wallet, change.step);
    if (!id) return base::fail(id);
    return created(wallet_json(change, *id));
  };
}

Command patch_wallet(Call& call) {
  return [id = call.path_id<WalletId>(),
          type = call.body.optional("type_id").id<wallets::WalletTypeId>()](
             Change& change) -> Outcome {
    wallets::Tables& tables = change.services.issuing.wallets;
    if (change.find(tables.wallets, id) == nullptr) return not_found("wallet");
    const auto set =
        type ? wallets::set_wallet_type(tables, id, type, change.step) : base::Result<>();
    if (!set) return base::fail(set);
    return ok(wallet_json(change, id));
  };
}

Query list_wallets(Call& call) {
  const Field typed = call.query.optional("friendly_id");
  const auto friendly = wallets::parse_friendly_id(wallets::wallet_letter, typed.text(64));
  if (typed && !friendly)
    typed.refuse("must be W and digits, and its check digit is the last", "INVALID_FORMAT");
  return [paging = Paging::by_tenant(call), friendly,
          customer = call.query.optional("customer_id").id<CustomerId>(),
          reference = call.query.optional("reference").text(wallets::Reference::capacity)](
             const View& view) -> Outcome {
    if (customer && !view.find<wallets::Customer>(customer)) {
      return not_found("customer", "customer_id");
    }
    const Listing<Wallet> listing(view, paging, [&](const Wallet& wallet) -> Json {
      if (customer && wallet.customer != customer) return {};
      return wallet_json(view, wallet);
    });
    if (friendly) {
      return listing.of([&](Listing<Wallet>::Offer offer) {
        if (const auto wallet = view.find<Wallet>({*friendly})) offer(*friendly, *wallet);
      });
    }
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
    return ok(wallet_json(view, *wallet));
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
  router.query("GET", "/v1/wallets/{id}", Permission::read_customer, get_wallet);
  router.command("PATCH", "/v1/wallets/{id}", Permission::manage_products, patch_wallet);
  router.query("GET", "/v1/wallets/{id}/statement", Permission::read_customer, get_statement);
}

}  // namespace admin_api
