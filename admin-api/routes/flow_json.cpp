#include "admin-api/routes/flow_json.hpp"

#include <algorithm>

#include "admin-api/routes/wallet_json.hpp"
#include "admin-api/tables.hpp"
#include "wallets/iban.hpp"

namespace admin_api {
namespace {

bool token_covers(const Token& token, wallets::ChannelId channel) {
  return token.role != Role::partner || std::ranges::count(token.channels, channel) != 0;
}

}  // namespace

JsonObject bank_payment_json(const Context& context, const treasury::BankPayment& payment) {
  const auto creditor = treasury::creditor_of(context.services.keys, payment.order);
  if (!creditor) throw tables::Damaged("a payment's creditor cannot be unsealed");
  return {{"id", context.show(payment.id)},
          {"tenant_id", context.show(payment.tenant)},
          {"reference", treasury::reference_of(payment.id)},
          {"status", name_of(payment.status)},
          {"amount", payment.amount.minor_units},
          {"currency", Context::show(payment.amount.currency)},
          {"creditor", account_at_bank_json(*creditor)},
          {"description", Context::show(payment.order.description)},
          {"transfer_id", context.show(payment.transfer)},
          {"file_id", context.show(payment.file)},
          {"cause", Context::show(payment.cause)},
          {"created_at", Context::show(payment.created)},
          {"updated_at", Context::show(payment.updated)}};
}

bool sees_channel(const Change& change, wallets::ChannelId channel) {
  return token_covers(change.services.tables.tokens.at(change.caller.token), channel) &&
         change.find(change.services.flows.wallets.channels, channel) != nullptr;
}

bool sees_channel(const View& view, wallets::ChannelId channel) {
  return token_covers(view.stored.at<Token>(view.caller.token), channel) &&
         view.find<wallets::Channel>(channel).has_value();
}

treasury::ListOwner tenants_list(const View& view, const Paging& paging, treasury::List list) {
  return {list, view.tenant(paging.tenant).value_or(base::TenantId{}).number};
}

}  // namespace admin_api
