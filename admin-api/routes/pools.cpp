#include "admin-api/routes/flow_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "treasury/flows/settlement.hpp"

namespace admin_api {
namespace allocating {

enum class Direction : std::uint8_t { to_source = 0, to_root = 1 };

std::string_view name_of(Direction direction) {
  return direction == Direction::to_source ? "to_source" : "to_root";
}

}  // namespace allocating

namespace {

JsonObject pool_account_json(const Context& context, const treasury::PoolAccount& pool) {
  Json card_float;
  if (!pool.float_account.iban.empty()) {
    card_float = JsonObject{{"target", pool.float_target},
                            {"account", account_at_bank_json(pool.float_account)},
                            {"statement_account", Context::show(pool.float_statement_account)}};
  }
  return {{"tenant_id", context.show(pool.id.tenant)},
          {"currency", Context::show(pool.id.currency)},
          {"account", account_at_bank_json(pool.account)},
          {"statement_account", Context::show(pool.statement_account)},
          {"card_float", std::move(card_float)}};
}

Command put_pool_account(Call& call) {
  treasury::PoolAccount asked{
      {{}, call.body.required("currency").currency()},
      read_bank_account(call.body.required("account")),
      call.body.optional("statement_account").text(treasury::PoolByAccount::Name::capacity)};
  if (const Field card_float = call.body.optional("card_float")) {
    asked.float_target = card_float.required("target").integer(0, base::max_amount);
    asked.float_account = read_bank_account(card_float.required("account"));
    asked.float_statement_account =
        card_float.optional("statement_account").text(treasury::PoolByAccount::Name::capacity);
  }
  return [asked, slug = call.path()](Change& change) -> Outcome {
    const auto tenant = change.tenant(slug);
    if (!tenant) return not_found("tenant");
    treasury::PoolAccount pool = asked;
    pool.id.tenant = *tenant;
    const auto put = treasury::put_pool(change.services.payments, pool, change.step);
    if (!put) return base::fail(put);
    change.target = change.services.payments.wallets.tenants.at(*tenant).slug.view();
    return ok(pool_account_json(change, pool));
  };
}

Query list_pool_accounts(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto tenant = view.tenant(slug);
    if (!tenant) return not_found("tenant");
    JsonArray pools;
    view.stored.each<treasury::PoolAccount>(treasury::PoolKey{*tenant}, tables::Order::ascending,
                                            [&](const treasury::PoolAccount& pool) {
                                              if (pool.id.tenant != *tenant) return false;
                                              pools.push_back(pool_account_json(view, pool));
                                              return true;
                                            });
    return ok({{"data", std::move(pools)}});
  };
}

Command allocate_allowance(Call& call) {
  using allocating::Direction;
  return [id = call.body.required("wallet_id").id<wallets::WalletId>(),
          amount = call.body.required("amount").amount(),
          direction = call.body.optional("direction")
                          .one_of({Direction::to_source, Direction::to_root})
                          .value_or(Direction::to_source),
          description = call.body.optional("description").label(wallets::max_description_bytes)](
             Change& change) -> Outcome {
    wallets::Tables& money = change.services.payments.wallets;
    const ledger::Account* found = change.find(money.ledger.accounts, wallets::account_of(id));
    if (found == nullptr || found->role != ledger::Role::source) {
      return not_found("source wallet", "wallet_id");
    }
    const ledger::Account source = *found;
    const ledger::AccountId root = ledger::system_account(
        money.ledger, {source.tenant, ledger::Role::root, source.currency}, change.step);
    wallets::Order order{wallets::Flow::allocation, root, source.id, amount, {}, description};
    if (direction == Direction::to_root) std::swap(order.from, order.to);
    const auto made = wallets::make_transfer(money, order, change.step);
    if (!made) return base::fail(made);
    return created({{"id", change.show(*made)},
                    {"tenant_id", change.show(source.tenant)},
                    {"wallet_id", change.show(id)},
                    {"direction", name_of(direction)},
                    {"amount", amount},
                    {"currency", Context::show(source.currency)}});
  };
}

JsonObject ordered_payment_json(Change& change, treasury::PaymentId id) {
  return bank_payment_json(change, change.step.at(change.services.payments.payments, id));
}

Command settle_destinations(Call& call) {
  return [slug = call.path(), only = call.body.optional("wallet_id").id<wallets::WalletId>()](
             Change& change) -> Outcome {
    treasury::PaymentTables& pool = change.services.payments;
    const auto tenant = change.tenant(slug);
    if (!tenant) return not_found("tenant");
    const ledger::Account* named = pool.wallets.ledger.accounts.find(wallets::account_of(only));
    if (only && (named == nullptr || named->tenant != *tenant ||
                 named->role != ledger::Role::destination)) {
      return not_found("destination wallet", "wallet_id");
    }
    const auto settlement = treasury::settle_partners(pool, *tenant, only, change.step);
    JsonArray payments;
    for (const auto id : settlement.payments) payments.push_back(ordered_payment_json(change, id));
    JsonArray skipped;
    for (const auto& [destination, balance, cause] : settlement.skipped) {
      skipped.push_back(JsonObject{{"wallet_id", change.show(destination)},
                                   {"balance", Context::show(balance)},
                                   {"cause", cause}});
    }
    return ok({{"payments", std::move(payments)},
               {"skipped", std::move(skipped)},
               {"has_more", settlement.has_more}});
  };
}

Command top_up_card_float(Call& call) {
  return [slug = call.path(),
          currency = call.body.required("currency").currency()](Change& change) -> Outcome {
    const auto tenant = change.tenant(slug);
    if (!tenant) return not_found("tenant");
    const auto done =
        treasury::top_up_float(change.services.payments, {*tenant, currency}, change.step);
    if (!done) return base::fail(done);
    return ok(
        {{"shortfall", done->shortfall},
         {"payment", done->payment ? Json(ordered_payment_json(change, done->payment)) : Json()}});
  };
}

}  // namespace

void add_pool_routes(Router& router) {
  constexpr Permission finance = Permission::manage_funds;
  router.command("PUT", "/v1/tenants/{id}/pools", finance, put_pool_account).needs_second_operator =
      true;
  router.query("GET", "/v1/tenants/{id}/pools", Permission::read_books, list_pool_accounts);
  Route& allocate = router.command("POST", "/v1/allocations", finance, allocate_allowance);
  allocate.needs_key = allocate.needs_second_operator = true;
  router.command("POST", "/v1/tenants/{id}/settlements", finance, settle_destinations).needs_key =
      true;
  router.command("POST", "/v1/tenants/{id}/card-float", finance, top_up_card_float).needs_key =
      true;
}

}  // namespace admin_api
