#include "admin-api/onboarding/routes.hpp"
#include "admin-api/page.hpp"
#include "admin-api/routes/partner_bank.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "issuing/tables.hpp"

namespace admin_api {
namespace {

using wallets::Transfer;
using wallets::WalletId;

struct AskedTransfer {
  WalletId from;
  WalletId to;
  base::Money amount;
  std::string description;
  onboarding::ChallengeId approval;
};

/// Only the system moves a system wallet's money.
base::Result<const wallets::Wallet*, Refusal> customers_wallet(const Change& change,
                                                               const wallets::Wallet* wallet,
                                                               std::string_view field) {
  wallets::Tables& tables = change.services.issuing.wallets;
  if (wallet == nullptr) return not_found("wallet", field);
  if (tables.ledger.accounts.at(account_of(wallet->id)).role == ledger::Role::wallet) return wallet;
  return refuse(422, "INVALID_VALUE", field, "it is a system wallet");
}

Outcome transfer_between_wallets(Change& change, const AskedTransfer& asked) {
  wallets::Tables& tables = change.services.issuing.wallets;
  const std::array both{asked.from, asked.to};
  change.step.load(tables.wallets, std::span<const WalletId>(both));
  const auto from =
      customers_wallet(change, change.find(tables.wallets, asked.from), "from.wallet_id");
  if (!from) return base::fail(from);
  // An account may pay any wallet of its tenant's, though it sees only its own.
  const wallets::Wallet* payee = change.step.find(tables.wallets, asked.to);
  if (payee != nullptr && !change.caller.sees(payee->tenant)) payee = nullptr;
  const auto to = customers_wallet(change, payee, "to.wallet_id");
  if (!to) return base::fail(to);
  if (tables.ledger.accounts.at(account_of(asked.from)).currency != asked.amount.currency) {
    return refuse(422, "INVALID_VALUE", "currency", "is not that of the wallet that pays");
  }
  const auto is_card = [&](const wallets::Wallet* wallet) {
    return wallet->type && tables.wallet_types.at(wallet->type).kind == wallets::WalletKind::card;
  };
  const bool is_anothers =
      (*from)->customer && (*to)->customer && (*from)->customer != (*to)->customer;
  const bool is_load = is_card(*to) && !is_card(*from) && !is_anothers;
  if (asked.approval) {
    const auto used =
        use_biometric_approval(change, asked.approval, (*from)->customer, asked.amount, asked.to);
    if (!used) return base::fail(used);
  }
  const auto id =
      wallets::make_transfer(tables,
                             {.flow = is_load ? wallets::Flow::card_load : wallets::Flow::transfer,
                              .from = account_of(asked.from),
                              .to = account_of(asked.to),
                              .amount = asked.amount.minor_units,
                              .description = asked.description,
                              .is_approved = static_cast<bool>(asked.approval)},
                             change.step);
  if (!id) return base::fail(id);
  return created(transfer_json(change, *id));
}

Command create_transfer(Call& call) {
  const Field to = call.body.required("to");
  const bool is_to_bank = to.mentions("bank_account");
  const AskedTransfer asked{
      .from = read_wallet_name(call.body.required("from")),
      .to = is_to_bank ? WalletId{} : read_wallet_name(to),
      .amount = {call.body.required("amount").amount(), call.body.required("currency").currency()},
      .description = call.body.optional("description").label(wallets::max_description_bytes),
      .approval = call.body.optional("biometric_approval_id").id<onboarding::ChallengeId>()};
  if (is_to_bank) {
    return unless_an_accounts(asked.from, "to.bank_account",
                              transfer_to_bank(call, asked.from, asked.amount, asked.description));
  }
  return [asked](Change& change) { return transfer_between_wallets(change, asked); };
}

Query list_transfers(Call& call) {
  using enum wallets::TransferStatus;
  return [paging = Paging::by_tenant(call), flow = read_flow(call.query.optional("flow")),
          wallet = account_of(call.query.optional("wallet_id").id<WalletId>()),
          status = call.query.optional("status").one_of({pending, completed, failed, reversed})](
             const View& view) {
    return Listing<Transfer>(view, paging,
                             [&](const Transfer& transfer) -> Json {
                               const wallets::Order& order = transfer.order;
                               if (flow != wallets::Flow::none && order.flow != flow) return {};
                               if (wallet && order.from != wallet && order.to != wallet) return {};
                               return !status || transfer.status == status
                                          ? transfer_json(view, transfer)
                                          : Json();
                             })
        .all();
  };
}

Query get_transfer(Call& call) {
  return [id = call.path_id<wallets::TransferId>()](const View& view) -> Outcome {
    const auto transfer = view.stored.find<Transfer>(id);
    const auto is_own = [&](ledger::AccountId side) {
      return view.find<wallets::Wallet>({side.number}).has_value();
    };
    if (!transfer || !view.caller.sees(transfer->tenant) ||
        (view.caller.account && !is_own(transfer->order.from) && !is_own(transfer->order.to))) {
      return not_found("transfer");
    }
    return ok(transfer_json(view, *transfer));
  };
}

}  // namespace

void add_transfer_routes(Router& router) {
  router.command("POST", "/v1/transfers", Permission::pay, create_transfer).needs_key = true;
  router.query("GET", "/v1/transfers", Permission::read, list_transfers);
  router.query("GET", "/v1/transfers/{id}", Permission::read_customer, get_transfer);
}

}  // namespace admin_api
