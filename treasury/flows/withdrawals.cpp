#include "treasury/flows/withdrawals.hpp"

namespace treasury {
namespace {

constexpr std::string_view recipient_context = "purchase recipient";

base::Result<wallets::Order> withdrawal_transfer(const FlowTables& tables,
                                                 const WithdrawalOrder& order) {
  const ledger::Account& from = tables.wallets.ledger.accounts.at(account_of(order.wallet));
  return wallets::usable_channel(tables.wallets, from.tenant, order.flow, from.currency,
                                 order.channel)
      .map([&](const wallets::Channel* channel) {
        return wallets::Order{order.flow,   from.id,          account_of(channel->destination),
                              order.amount, channel->id,      order.description,
                              false,        order.is_approved};
      });
}

WithdrawalId add_withdrawal(FlowTables& tables, Withdrawal withdrawal, tables::Step& step) {
  withdrawal.id = step.next_id(tables.withdrawals);
  const wallets::Transfer& transfer = step.at(tables.wallets.transfers, withdrawal.transfer);
  withdrawal.tenant = transfer.tenant;
  if (transfer.order.flow == wallets::Flow::value_added) {
    step.put(tables.lists, listing(List::pending_purchases, transfer.order.channel, withdrawal.id));
  }
  step.put(tables.withdrawals, withdrawal);
  step.put(tables.lists, listing(List::withdrawals, withdrawal.tenant, withdrawal.id));
  return withdrawal.id;
}

}  // namespace

base::Result<WithdrawalId> pay_out(FlowTables& tables, const WithdrawalOrder& order,
                                   const hsm::Sealed& creditor, tables::Step& step) {
  const auto transfer = withdrawal_transfer(tables, order);
  if (!transfer) return base::fail(transfer);
  const ledger::Account& from = tables.wallets.ledger.accounts.at(transfer->from);
  if (find_pool(tables.payments, from.tenant, from.currency) == nullptr) {
    return base::fail(base::ErrorCode::conflict, "wallet_id",
                      "the tenant has no pool account in this currency");
  }
  const auto payout = wallets::make_transfer(tables.wallets, *transfer, step);
  if (!payout) return base::fail(payout);
  const PaymentOrder payment{.from = transfer->to,
                             .amount = order.amount,
                             .description = order.description,
                             .sealed_creditor = creditor,
                             .payout = *payout};
  return order_payment(tables.payments, payment, step).map([&](PaymentId id) {
    return add_withdrawal(tables, {.transfer = *payout, .payment = id}, step);
  });
}

base::Result<WithdrawalId> hold_withdrawal(FlowTables& tables, const WithdrawalOrder& order,
                                           Withdrawal details, tables::Step& step) {
  return withdrawal_transfer(tables, order)
      .and_then([&](const wallets::Order& transfer) {
        return wallets::hold_transfer(tables.wallets, transfer, step);
      })
      .map([&](wallets::TransferId held) {
        details.transfer = held;
        return add_withdrawal(tables, std::move(details), step);
      });
}

hsm::Sealed seal_recipient(const hsm::Keyring& keys, std::string_view recipient) {
  return keys.seal(recipient_context, recipient);
}

base::Result<std::string> recipient_of(const hsm::Keyring& keys, const Withdrawal& withdrawal) {
  if (withdrawal.recipient.bytes.empty()) return std::string();
  return keys.unseal(recipient_context, withdrawal.recipient);
}

base::Result<> conclude_purchase(FlowTables& tables, WithdrawalId id, const ProviderReport& report,
                                 tables::Step& step) {
  Withdrawal purchase = step.at(tables.withdrawals, id);
  const wallets::Order& order = step.at(tables.wallets.transfers, purchase.transfer).order;
  if (order.flow != wallets::Flow::value_added) {
    return base::fail(base::ErrorCode::conflict, "id", "this withdrawal is not a purchase");
  }
  step.erase(tables.lists, listing(List::pending_purchases, order.channel, id).id);
  purchase.partner_reference = report.reference;
  step.put(tables.withdrawals, purchase);
  return report.is_delivered
             ? wallets::complete_transfer(tables.wallets, purchase.transfer, step)
             : wallets::fail_transfer(tables.wallets, purchase.transfer, report.cause, step);
}

}  // namespace treasury
