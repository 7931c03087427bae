#include "admin-api/onboarding/routes.hpp"
#include "admin-api/routes/flow_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "treasury/flows/cash_tokens.hpp"
#include "treasury/flows/top_ups.hpp"

namespace admin_api {
namespace {

JsonObject withdrawal_json(const Context& context, const treasury::Withdrawal& withdrawal,
                           const wallets::Transfer& transfer) {
  const auto recipient = treasury::recipient_of(context.services.keys, withdrawal);
  if (!recipient) throw tables::Damaged("a purchase's recipient cannot be unsealed");
  return {{"id", context.show(withdrawal.id)},
          {"tenant_id", context.show(withdrawal.tenant)},
          {"flow", name_of(transfer.order.flow)},
          {"channel_id", context.show(transfer.order.channel)},
          {"wallet_id", context.show(wallets::WalletId{transfer.order.from.number})},
          {"amount", transfer.order.amount},
          {"charge", transfer.charge.total()},
          {"currency", Context::show(transfer.currency)},
          {"description", Context::show(transfer.order.description)},
          {"status", name_of(transfer.status)},
          {"cause", Context::show(transfer.cause)},
          {"transfer_id", context.show(transfer.id)},
          {"payment_id", context.show(withdrawal.payment)},
          {"expires_at", Context::show(withdrawal.expires)},
          {"terminal", Context::show(withdrawal.terminal)},
          {"product", Context::show(withdrawal.product)},
          {"recipient", Context::show(*recipient)},
          {"partner_reference", Context::show(withdrawal.partner_reference)},
          {"created_at", Context::show(transfer.created)},
          {"updated_at", Context::show(transfer.updated)}};
}

JsonObject withdrawal_json(Change& change, treasury::WithdrawalId id) {
  treasury::FlowTables& flows = change.services.flows;
  const treasury::Withdrawal& withdrawal = change.step.at(flows.withdrawals, id);
  return withdrawal_json(change, withdrawal,
                         change.step.at(flows.wallets.transfers, withdrawal.transfer));
}

treasury::WithdrawalOrder read_withdrawal(const Call& call, wallets::Flow flow) {
  return {flow, call.body.required("wallet_id").id<wallets::WalletId>(),
          call.body.optional("channel_id").id<wallets::ChannelId>(),
          call.body.required("amount").amount(),
          call.body.optional("description").label(wallets::max_description_bytes)};
}

bool may_withdraw_from(const Change& change, wallets::WalletId id) {
  wallets::Tables& money = change.services.flows.wallets;
  return change.find(money.ledger.accounts, wallets::account_of(id)) != nullptr &&
         treasury::customer_account(money, id) != nullptr;
}

/// `make` takes the tables, the order, `with` and the step.
Command new_withdrawal(const Call& call, wallets::Flow flow, auto make, auto with) {
  return [order = read_withdrawal(call, flow), make,
          with = std::move(with)](Change& change) -> Outcome {
    if (!may_withdraw_from(change, order.wallet)) return not_found("wallet", "wallet_id");
    const auto id = make(change.services.flows, order, with, change.step);
    if (!id) return base::fail(id);
    return created(withdrawal_json(change, *id));
  };
}

Command create_payout(Call& call) {
  const auto creditor = read_bank_account(call.body.required("creditor"));
  return unless_an_accounts(call.body.required("wallet_id").id<wallets::WalletId>(), "creditor",
                            new_withdrawal(call, wallets::Flow::bank_payout, treasury::pay_out,
                                           treasury::seal_creditor(call.services.keys, creditor)));
}

Command create_purchase(Call& call) {
  const std::string recipient = call.body.required("recipient").text(wallets::Reference::capacity);
  return new_withdrawal(
      call, wallets::Flow::value_added, treasury::hold_withdrawal,
      treasury::Withdrawal{
          .product = call.body.required("product").label(wallets::Reference::capacity),
          .recipient = treasury::seal_recipient(call.services.keys, recipient)});
}

/// A stored reply would keep the code, so this route sees to its Idempotency-Key itself.
Command create_cash_token(Call& call) {
  using wallets::Flow;
  const auto flow = call.body.required("flow").one_of({Flow::atm_cash, Flow::retail_cash_out});
  const hsm::Keyring& keys = call.services.keys;
  const std::string_view key = call.request.headers.find("Idempotency-Key").value_or("");
  const std::string code = treasury::random_cash_code();
  return [order = read_withdrawal(call, flow.value_or(Flow::none)), has_key = !key.empty(), code,
          hash = treasury::hash_cash_code(keys, code),
          request = keys.fingerprint("cash token request",
                                     fmt::format("{} {}", call.caller.token.number, key))
                        .digest](Change& change) -> Outcome {
    if (!has_key) {
      return refuse(400, "REQUIRED", "Idempotency-Key", "is required, so that a retry is safe");
    }
    if (!may_withdraw_from(change, order.wallet)) return not_found("wallet", "wallet_id");
    const auto token =
        treasury::issue_cash_token(change.services.flows, order, hash, request, change.step);
    if (!token) return base::fail(token);
    JsonObject reply = withdrawal_json(change, token->id);
    reply["code"] = token->is_new ? Json(code) : Json();
    return Success{token->is_new ? 201 : 200, std::move(reply)};
  };
}

Command redeem_cash_code(Call& call) {
  constexpr std::size_t most = wallets::Reference::capacity;
  return [redemption = treasury::Redemption{
              call.body.required("channel_id").id<wallets::ChannelId>(),
              treasury::hash_cash_code(call.services.keys, call.body.required("code").text(most)),
              call.body.required("amount").amount(), call.body.required("terminal").label(most),
              call.body.optional("reference").label(most)}](Change& change) -> Outcome {
    treasury::FlowTables& flows = change.services.flows;
    if (!sees_channel(change, redemption.channel)) {
      return not_found("channel", "channel_id");
    }
    const auto id = treasury::redeem_cash_token(flows, redemption, change.step);
    if (!id) return base::fail(id);
    if (*id) return ok(withdrawal_json(change, *id));
    // Not a Refusal, which would undo the count of wrong guesses.
    const Refusal wrong = not_found("token for this channel and amount", "code").value();
    return Success{wrong.status, admin_api::to_json(wrong)};
  };
}

Command act_on_withdrawal(const Call& call, auto act) {
  return [id = call.path_id<treasury::WithdrawalId>(),
          act = std::move(act)](Change& change) -> Outcome {
    treasury::FlowTables& flows = change.services.flows;
    const treasury::Withdrawal* found = change.find(flows.withdrawals, id);
    if (found == nullptr ||
        !sees_channel(change,
                      change.step.at(flows.wallets.transfers, found->transfer).order.channel))
      return not_found("withdrawal");
    if (const auto done = act(flows, id, change.step); !done) return base::fail(done);
    return ok(withdrawal_json(change, id));
  };
}

Command cancel_cash_code(Call& call) {
  return act_on_withdrawal(call, treasury::cancel_cash_token);
}

template <bool IsDelivered>
Command report_purchase(Call& call) {
  treasury::ProviderReport report{
      IsDelivered, call.body.optional("reference").label(wallets::Reference::capacity)};
  if (!IsDelivered)
    report.cause = call.body.required("cause").label(wallets::max_description_bytes);
  return act_on_withdrawal(
      call, [report](treasury::FlowTables& flows, treasury::WithdrawalId id, tables::Step& step) {
        return treasury::conclude_purchase(flows, id, report, step);
      });
}

Query list_withdrawals(Call& call) {
  using Shown = wallets::TransferStatus;
  return
      [paging = Paging::by_tenant(call),
       channel = call.query.optional("channel_id").id<wallets::ChannelId>(),
       wallet = call.query.optional("wallet_id").id<wallets::WalletId>(),
       status = call.query.optional("status").one_of(
           {Shown::pending, Shown::completed, Shown::failed, Shown::reversed})](const View& view) {
        return treasury_page<treasury::Withdrawal>(
            view, paging, tenants_list(view, paging, treasury::List::withdrawals),
            [&](const treasury::Withdrawal& withdrawal) -> Json {
              const auto transfer = view.stored.at<wallets::Transfer>(withdrawal.transfer);
              if ((status && transfer.status != status) ||
                  (channel && transfer.order.channel != channel) ||
                  (wallet && transfer.order.from != wallets::account_of(wallet))) {
                return {};
              }
              return withdrawal_json(view, withdrawal, transfer);
            });
      };
}

Query list_pending_purchases(Call& call) {
  return [paging = Paging(call),
          channel = call.path_id<wallets::ChannelId>()](const View& view) -> Outcome {
    if (!sees_channel(view, channel)) return not_found("channel");
    return treasury_page<treasury::Withdrawal>(
        view, paging, {treasury::List::pending_purchases, channel.number},
        [&](const treasury::Withdrawal& purchase) -> Json {
          const auto transfer = view.stored.at<wallets::Transfer>(purchase.transfer);
          if (transfer.status != wallets::TransferStatus::pending) return {};
          return withdrawal_json(view, purchase, transfer);
        });
  };
}

Query get_withdrawal(Call& call) {
  return [id = call.path_id<treasury::WithdrawalId>()](const View& view) -> Outcome {
    const auto withdrawal = view.find<treasury::Withdrawal>(id);
    if (!withdrawal) return not_found("withdrawal");
    return ok(withdrawal_json(view, *withdrawal,
                              view.stored.at<wallets::Transfer>(withdrawal->transfer)));
  };
}

}  // namespace

void add_withdrawal_routes(Router& router) {
  constexpr Permission holder = Permission::move_money;
  router.command("POST", "/v1/payouts", holder, create_payout).needs_key = true;
  router.command("POST", "/v1/purchases", holder, create_purchase).needs_key = true;
  router.command("POST", "/v1/cash-tokens", holder, create_cash_token).carries_secrets = true;
  router.command("POST", "/v1/withdrawals/{id}/cancel", holder, cancel_cash_code);
  router.query("GET", "/v1/withdrawals", Permission::read, list_withdrawals);
  router.query("GET", "/v1/withdrawals/{id}", Permission::read, get_withdrawal);
  constexpr Permission partner = Permission::act_as_partner;
  router.query("GET", "/v1/channels/{id}/purchases", partner, list_pending_purchases);
  router.command("POST", "/v1/cash-tokens/redeem", partner, redeem_cash_code).needs_key = true;
  router.command("POST", "/v1/withdrawals/{id}/confirm", partner, report_purchase<true>).needs_key =
      true;
  router.command("POST", "/v1/withdrawals/{id}/fail", partner, report_purchase<false>).needs_key =
      true;
}

}  // namespace admin_api
