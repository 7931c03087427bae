#include "admin-api/routes/wallet_json.hpp"

#include "issuing/tables.hpp"
#include "wallets/friendly_id.hpp"
#include "wallets/iban.hpp"

namespace admin_api {
namespace {

JsonObject wallet_with(const Context& context, const wallets::Wallet& wallet,
                       const ledger::Account& account, wallets::WalletKind kind) {
  const bool is_system = account.role != ledger::Role::wallet;
  return {{"id", context.show(wallet.id)},
          {"tenant_id", context.show(wallet.tenant)},
          {"customer_id", context.show(wallet.customer)},
          {"reference", Context::show(wallet.reference)},
          {"friendly_id", wallets::format_friendly_id(wallets::wallet_letter, wallet.id.number)},
          {"type_id", context.show(wallet.type)},
          {"kind", name_of(is_system ? wallets::WalletKind::system : kind)},
          {"role", is_system ? Json(name_of(account.role)) : Json()},
          {"name", Context::show(wallet.name)},
          {"cap", account.role == ledger::Role::receivable ? Json(wallet.cap) : Json()},
          {"status", name_of(account.state)},
          {"status_reason", Context::show(wallet.block_reason)},
          {"currency", Context::show(account.currency)},
          {"posted", account.posted},
          {"held", account.held},
          {"available", account.available()},
          {"is_mirror", account.is_mirror},
          {"created_at", Context::show(wallet.created)}};
}

JsonObject party_json(const Context& context, const ledger::Account& account) {
  const bool has_wallet = is_wallet(account.role);
  return {{"wallet_id", has_wallet ? context.show(wallets::WalletId{account.id.number}) : Json()},
          {"account_id", has_wallet ? Json() : context.show(account.id)},
          {"role", name_of(account.role)}};
}

JsonObject transfer_with(const Context& context, const wallets::Transfer& transfer,
                         const ledger::Account& from, const ledger::Account& to) {
  const wallets::Order& order = transfer.order;
  JsonObject fee = charge_json(context, transfer.charge);
  fee["payer"] =
      transfer.payer == order.to && to.role == ledger::Role::wallet ? "receiver" : "sender";
  fee["refunded"] = transfer.charge_refunded;
  return {{"id", context.show(transfer.id)},
          {"tenant_id", context.show(transfer.tenant)},
          {"flow", name_of(order.flow)},
          {"status", name_of(transfer.status)},
          {"from", party_json(context, from)},
          {"to", party_json(context, to)},
          {"amount", order.amount},
          {"currency", Context::show(transfer.currency)},
          {"fee", std::move(fee)},
          {"channel_id", context.show(order.channel)},
          {"description", Context::show(order.description)},
          {"cause", Context::show(transfer.cause)},
          {"posting_id", context.show(transfer.posting)},
          {"created_at", Context::show(transfer.created)},
          {"updated_at", Context::show(transfer.updated)}};
}

}  // namespace

JsonObject wallet_json(const View& view, const wallets::Wallet& wallet) {
  return wallet_with(view, wallet, view.stored.at<ledger::Account>(account_of(wallet.id)),
                     wallet.type ? view.stored.at<wallets::WalletType>(wallet.type).kind
                                 : wallets::WalletKind::digital);
}

JsonObject wallet_json(const Change& change, wallets::WalletId id) {
  wallets::Tables& tables = change.services.issuing.wallets;
  const wallets::Wallet& wallet = change.step.at(tables.wallets, id);
  return wallet_with(
      change, wallet, tables.ledger.accounts.at(account_of(id)),
      wallet.type ? tables.wallet_types.at(wallet.type).kind : wallets::WalletKind::digital);
}

JsonObject transfer_json(const View& view, const wallets::Transfer& transfer) {
  return transfer_with(view, transfer, view.stored.at<ledger::Account>(transfer.order.from),
                       view.stored.at<ledger::Account>(transfer.order.to));
}

JsonObject transfer_json(const Change& change, wallets::TransferId id) {
  wallets::Tables& tables = change.services.issuing.wallets;
  const wallets::Transfer& transfer = change.step.at(tables.transfers, id);
  return transfer_with(change, transfer, tables.ledger.accounts.at(transfer.order.from),
                       tables.ledger.accounts.at(transfer.order.to));
}

JsonObject charge_json(const Context& context, const wallets::Charge& charge) {
  return {{"tariff_id", context.show(charge.tariff)},
          {"commission", charge.commission},
          {"stamp_tax", charge.stamp_tax},
          {"total", charge.total()}};
}

wallets::WalletId read_wallet_name(const Field& object) {
  const Field id = object.optional("wallet_id");
  const Field friendly = object.optional("friendly_id");
  if (object && !id && !friendly) id.refuse("give wallet_id or friendly_id", "REQUIRED");
  if (!friendly) return id.id<wallets::WalletId>();
  if (id) friendly.refuse("give wallet_id or friendly_id, not both");
  const auto number = wallets::parse_friendly_id(wallets::wallet_letter, friendly.text(64));
  if (!number)
    friendly.refuse("must be W and digits, and its check digit is the last", "INVALID_FORMAT");
  return {number.value_or(0)};
}

wallets::BankAccount read_bank_account(const Field& object) {
  constexpr std::size_t max_typed_bytes = 80;
  if (!object) return {};
  const auto read = [&](const Field& field, auto parse) {
    auto parsed = parse(field.text(max_typed_bytes));
    if (!parsed && field) field.refuse(parsed.error().message, "INVALID_FORMAT");
    return parsed.value_or("");
  };
  return {object.required("holder").label(max_account_holder_bytes),
          read(object.required("iban"), wallets::parse_iban),
          read(object.optional("bic"), wallets::parse_bic)};
}

Json account_at_bank_json(const wallets::BankAccount& account) {
  if (account.iban.empty()) return {};
  return JsonObject{
      {"holder", account.holder}, {"iban", account.iban}, {"bic", Context::show(account.bic)}};
}

wallets::Flow read_flow(const Field& field) {
  const auto flow = wallets::parse_flow(field.text(64));
  if (field && !flow) field.refuse("must be a flow, such as transfer or bank_payout");
  return flow.value_or(wallets::Flow::none);
}

}  // namespace admin_api
