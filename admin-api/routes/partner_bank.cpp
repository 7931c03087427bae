#include "admin-api/routes/partner_bank.hpp"

#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "switch/switch.hpp"
#include "treasury/partner/outgoing.hpp"
#include "treasury/partner/settlement.hpp"
#include "wallets/friendly_id.hpp"

namespace admin_api {
namespace {

using treasury::partner::NewLeg;

enum class BankBalance : std::uint8_t { fiduciary, fees };
std::string_view name_of(BankBalance balance) {
  return balance == BankBalance::fees ? "fees" : "fiduciary";
}

ledger::Role role_of(BankBalance balance) {
  return balance == BankBalance::fees ? ledger::Role::bank_fees_receivable
                                      : ledger::Role::fiduciary;
}

Outcome start_bank_leg(Change& change, NewLeg leg, base::Currency currency) {
  wallets::Tables& core = change.services.partner.wallets;
  const ledger::Account* from = change.find(core.ledger.accounts, wallets::account_of(leg.from));
  if (from == nullptr || from->role != ledger::Role::wallet)
    return not_found("wallet", "from.wallet_id");
  if (from->currency != currency) {
    return refuse(422, "INVALID_VALUE", "currency", "is not that of the wallet that pays");
  }
  const auto channel =
      usable_channel(core, from->tenant, wallets::Flow::to_partner_bank, currency, leg.channel);
  if (!channel) return base::fail(channel);
  leg.channel = (*channel)->id;
  const std::string link = (*channel)->link;
  switching::Switch* const links = change.services.links;
  if (links == nullptr ||
      !links->carries_transfers(link, core.tenants.at(from->tenant).slug.view())) {
    return refuse(409, "CONFLICT", "channel_id", "its link is not a bank link of this tenant's");
  }
  const auto id = start_leg(change.services.partner, leg, change.step);
  if (!id) return base::fail(id);
  change.after_commit = [links, link, intent = id->number] { links->send_request(link, intent); };
  return Success{202, transfer_json(change, *id)};
}

Query get_bank_position(Call& call) {
  return [slug = call.query.optional("tenant_id").slug(),
          currency = call.query.required("currency").currency()](const View& view) -> Outcome {
    const auto tenant = view.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    JsonObject json{{"tenant_id", view.show(*tenant)}, {"currency", Context::show(currency)}};
    for (const BankBalance balance : {BankBalance::fiduciary, BankBalance::fees}) {
      const auto position =
          treasury::partner::position_of(view.stored, {*tenant, role_of(balance), currency});
      json[name_of(balance)] = JsonObject{{"balance", position.balance},
                                          {"expected", position.expected},
                                          {"unsettled", position.unsettled()}};
    }
    return ok(std::move(json));
  };
}

Command settle_with_bank(Call& call) {
  using enum BankBalance;
  return [id = call.body.required("channel_id").id<wallets::ChannelId>(),
          balance = call.body.required("account").one_of({fiduciary, fees}).value_or(fiduciary)](
             Change& change) -> Outcome {
    const wallets::Channel* channel = change.find(change.services.partner.wallets.channels, id);
    if (channel == nullptr || !is_partner_bank(channel->flow))
      return not_found("channel of a partner bank", "channel_id");
    const auto settled = settle(change.services.partner, change.services.payments,
                                {channel->tenant, role_of(balance), channel->currency},
                                channel->partner, change.step);
    if (!settled) return base::fail(settled);
    change.target = change.services.ids.format(id);
    const std::string reference = settled->payment  ? reference_of(settled->payment)
                                  : settled->credit ? reference_of(settled->credit)
                                                    : "";
    return Success{settled->amount == 0 ? 200 : 201,
                   {{"account", name_of(balance)},
                    {"amount", settled->amount},
                    {"currency", Context::show(channel->currency)},
                    {"payment_id", change.show(settled->payment)},
                    {"credit_id", change.show(settled->credit)},
                    {"reference", Context::show(reference)}}};
  };
}

/// Whatever the bank is owed a reversal for, it still gets one.
Command release_bank_leg(Call& call) {
  return [id = call.path_id<wallets::TransferId>(),
          reason = call.body.required("reason").label(wallets::max_description_bytes)](
             Change& change) -> Outcome {
    wallets::Tables& tables = change.services.partner.wallets;
    const wallets::Transfer* transfer = change.find(tables.transfers, id);
    if (transfer == nullptr) return not_found("transfer");
    if (transfer->order.flow != wallets::Flow::to_partner_bank) {
      return base::fail(base::ErrorCode::conflict, "flow",
                        "it is not to the partner bank; a withdrawal is cancelled or failed");
    }
    if (const auto freed = fail_transfer(tables, id, reason, change.step); !freed) {
      return base::fail(freed);
    }
    change.reason = reason;
    return ok(transfer_json(change, id));
  };
}

}  // namespace

Command transfer_to_bank(Call& call, wallets::WalletId from, base::Money amount,
                         std::string description) {
  const Field typed = call.body.required("to").required("bank_account");
  const auto account = treasury::partner::parse_account(typed.text(64));
  if (!account || account->front() == wallets::wallet_letter) {
    typed.refuse("must be an account at the bank, of up to 28 letters and digits",
                 "INVALID_FORMAT");
  }
  const NewLeg leg{from, amount.minor_units,
                   call.body.optional("channel_id").id<wallets::ChannelId>(),
                   treasury::partner::seal_account(call.services.keys, account.value_or("")),
                   std::move(description)};
  return [leg, amount](Change& change) { return start_bank_leg(change, leg, amount.currency); };
}

void add_partner_bank_routes(Router& router) {
  router.query("GET", "/v1/partner-bank/position", Permission::read_books, get_bank_position);
  router.command("POST", "/v1/partner-bank/settlements", Permission::manage_funds, settle_with_bank)
      .needs_key = true;
  router.command("POST", "/v1/transfers/{id}/release", Permission::manage_funds, release_bank_leg)
      .needs_second_operator = true;
}

}  // namespace admin_api
