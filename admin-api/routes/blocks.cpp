#include "admin-api/routes/routes.hpp"
#include "admin-api/tables.hpp"
#include "clearing/disputes/survey.hpp"
#include "issuing/release.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

// Stopping a wallet or a customer, and freeing a hold. Each takes a reason.
namespace admin_api {
namespace {

std::string read_block_reason(const Call& call) {
  return call.body.required("reason").label(max_operator_reason_bytes);
}

Outcome standing_of(const Change& change, const Json& id, base::TenantId tenant,
                    ledger::AccountState state) {
  return ok({{"id", id},
             {"tenant_id", change.show(tenant)},
             {"status", name_of(state)},
             {"reason", change.reason}});
}

Handler<Command> set_wallet_standing(ledger::AccountState state) {
  return [state](Call& call) -> Command {
    return [state, id = call.path_id<wallets::WalletId>(),
            reason = read_block_reason(call)](Change& change) -> Outcome {
      wallets::Tables& tables = change.services.issuing.wallets;
      if (change.find(tables.wallets, id) == nullptr) return not_found("wallet");
      const auto set = wallets::set_wallet_state(
          tables, id, state, state == ledger::AccountState::open ? "" : reason, change.step);
      if (!set) return base::fail(set);
      change.reason = reason;
      return standing_of(change, change.show(id), change.subject(), state);
    };
  };
}

/// What the case wins could not be paid to it.
Preparation close_wallet(Call& call) {
  return [id = call.path_id<wallets::WalletId>(),
          close = set_wallet_standing(ledger::AccountState::closed)(call)](
             const View& view) -> base::Result<Command, Refusal> {
    if (view.find<wallets::Wallet>(id) &&
        clearing::disputes::has_open_case(view.stored, wallets::account_of(id))) {
      return refuse(409, "CONFLICT", "status", "the wallet has an open dispute");
    }
    return close;
  };
}

Handler<Command> set_customer_standing(ledger::AccountState state) {
  return [state](Call& call) -> Command {
    return [state, id = call.path_id<wallets::CustomerId>(),
            reason = read_block_reason(call)](Change& change) -> Outcome {
      wallets::Tables& tables = change.services.issuing.wallets;
      if (change.find(tables.customers, id) == nullptr) return not_found("customer");
      block_customer(tables, id, state == ledger::AccountState::blocked ? reason : "", change.step);
      change.reason = reason;
      return standing_of(change, change.show(id), change.subject(), state);
    };
  };
}

Command release_card_hold(Call& call) {
  return [id = call.path_id<issuing::TransactionId>(),
          reason = read_block_reason(call)](Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    const issuing::CardEvent* first = change.find(tables.events, issuing::EventId{id.number});
    if (first == nullptr || first->follows) return not_found("transaction");
    const auto released = issuing::release_hold(tables, *first, change.step);
    if (!released) return base::fail(released);
    change.step.put(change.services.tables.hold_releases,
                    HoldRelease{released->number, change.caller.token, reason});
    change.reason = reason;
    const issuing::CardEvent& event = change.step.at(tables.events, *released);
    const issuing::Position& before = change.step.at(tables.events, event.amends).position;
    return ok({{"id", change.show(id)},
               {"tenant_id", change.show(event.tenant)},
               {"event_id", change.show(event.id)},
               {"released", Context::show(base::Money{before.pending, before.currency})},
               {"reason", reason}});
  };
}

}  // namespace

void add_block_routes(Router& router) {
  using enum ledger::AccountState;
  constexpr Permission block = Permission::block_wallets;
  router.command("POST", "/v1/wallets/{id}/block", block, set_wallet_standing(blocked));
  router.command("POST", "/v1/wallets/{id}/unblock", block, set_wallet_standing(open));
  router.prepared("POST", "/v1/wallets/{id}/close", block, close_wallet);
  router.command("POST", "/v1/customers/{id}/block", block, set_customer_standing(blocked));
  router.command("POST", "/v1/customers/{id}/unblock", block, set_customer_standing(open));
  router.command("POST", "/v1/transactions/{id}/release", block, release_card_hold);
}

}  // namespace admin_api
