#include "onboarding/payments.hpp"

#include "onboarding/challenges.hpp"
#include "treasury/flows/top_ups.hpp"
#include "treasury/flows/withdrawals.hpp"

namespace onboarding {
namespace {

using wallets::Flow;
using wallets::TransferStatus;

Flow flow_of(MethodType type, Direction direction) {
  if (direction == Direction::top_up) {
    return type == MethodType::debit_card ? Flow::card_funding : Flow::direct_debit;
  }
  return type == MethodType::bank_account ? Flow::bank_payout : Flow::instant_payout;
}

base::Result<wallets::Wallet> wallet_for(const Registry& registry, const Method& method,
                                         wallets::WalletId id) {
  auto& [tables, persons, step] = registry;
  const AccountId account = registry.dossier(method.customer).account;
  if (!id && account) id = step.at(tables.accounts, account).wallet;
  if (!id) return base::fail(base::ErrorCode::required, "wallet_id", "is required");
  const wallets::Wallet* wallet = step.find(tables.wallets.wallets, id);
  if (wallet == nullptr || wallet->customer != method.customer) {
    return base::fail(base::ErrorCode::not_found, "wallet_id", "the customer has no such wallet");
  }
  return check_open(tables.wallets, *wallet, "wallet_id").map([&] { return *wallet; });
}

/// So that money is not taken which could not be credited.
base::Result<> check_top_up(const Registry& registry, const wallets::Wallet& wallet,
                            const MethodPayment& payment) {
  wallets::Tables& money = registry.tables.wallets;
  if (money.ledger.accounts.at(account_of(wallet.id)).is_mirror) {
    return base::fail(base::ErrorCode::invalid_value, "wallet_id",
                      "the wallet's money is on a chain");
  }
  return check_room(money, wallet, payment.amount.minor_units, registry.step);
}

base::Result<> withdraw(const Registry& registry, const Method& method, ChallengeId approval,
                        MethodPayment& payment) {
  if (approval) {
    auto used = use_approval(registry, approval, method.customer, {payment.amount, {}, method.id});
    if (!used) return used;
  }
  const treasury::WithdrawalOrder order{flow_of(method.type, payment.direction),
                                        payment.wallet,
                                        payment.channel,
                                        payment.amount.minor_units,
                                        "",
                                        static_cast<bool>(approval)};
  const auto to_bank = [&] {
    const Instrument instrument = instrument_of(registry.persons, method);
    const wallets::BankAccount creditor{instrument.holder, "MZ59" + instrument["nib"]};
    return pay_out(registry.tables.flows, order,
                   treasury::seal_creditor(registry.persons.keys, creditor), registry.step);
  };
  return (order.flow == Flow::bank_payout
              ? to_bank()
              : hold_withdrawal(registry.tables.flows, order, {}, registry.step))
      .map([&](treasury::WithdrawalId id) { payment.withdrawal = id; });
}

}  // namespace

bool needs_partner(const Method& method, Direction direction) {
  return flow_of(method.type, direction) != Flow::bank_payout;
}

base::Result<MethodPayment> order_payment(const Registry& registry, const Method& method,
                                          const PaymentOrder& order) {
  auto& [tables, persons, step] = registry;
  if (method.stage != Stage::active) {
    return base::fail(base::ErrorCode::conflict, "stage",
                      fmt::format("the payment method is {}, not active", name_of(method.stage)));
  }
  const auto wallet = wallet_for(registry, method, order.wallet);
  if (!wallet) return base::fail(wallet);
  const base::Currency currency =
      tables.wallets.ledger.accounts.at(account_of(wallet->id)).currency;
  const auto channel =
      usable_channel(tables.wallets, method.tenant, flow_of(method.type, order.direction), currency,
                     order.channel);
  if (!channel) return base::fail(channel);
  MethodPayment payment{.id = step.next_id(tables.payments),
                        .tenant = method.tenant,
                        .customer = method.customer,
                        .method = method.id,
                        .direction = order.direction,
                        .wallet = wallet->id,
                        .channel = (*channel)->id,
                        .amount = {order.amount, currency},
                        .created = step.now()};
  const auto begun = order.direction == Direction::top_up
                         ? check_top_up(registry, *wallet, payment)
                         : withdraw(registry, method, order.approval, payment);
  if (!begun) return base::fail(begun);
  if (needs_partner(method, order.direction)) {
    payment.status = TransferStatus::pending;
    step.put(tables.errands, Errand{{ErrandKind::payment, payment.id.number}, method.partner});
  }
  Dossier dossier = registry.dossier(method.customer);
  ++dossier.payments_ordered;
  step.put(tables.dossiers, dossier);
  step.put(tables.payments, payment);
  step.put(tables.lists,
           Listed{{{{List::method_payments, method.id.number}, {payment.id.number}}}});
  return payment;
}

base::Result<> conclude_payment(const Registry& registry, MethodPaymentId id,
                                const std::string& reference, const Ruling& ruling) {
  auto& [tables, persons, step] = registry;
  MethodPayment payment = step.at(tables.payments, id);
  if (payment.status != TransferStatus::pending) return {};
  payment.status = ruling.is_approved ? TransferStatus::completed : TransferStatus::failed;
  if (!ruling.is_approved) payment.cause = ruling.reason;
  if (payment.withdrawal) {
    const wallets::TransferId held = step.at(tables.flows.withdrawals, payment.withdrawal).transfer;
    auto ended = ruling.is_approved ? complete_transfer(tables.wallets, held, step)
                                    : fail_transfer(tables.wallets, held, ruling.reason, step);
    if (!ended) return ended;
  } else if (ruling.is_approved) {
    payment.top_up = record_top_up(
        tables.flows, {payment.channel, payment.wallet, payment.amount.minor_units, reference},
        step);
  }
  step.put(tables.payments, payment);
  registry.end_errand({ErrandKind::payment, id.number});
  registry.announce(
      {.tenant = payment.tenant,
       .customer = payment.customer,
       .type = ruling.is_approved ? EventType::payment_completed : EventType::payment_failed,
       .method = payment.method,
       .payment = id});
  return {};
}

}  // namespace onboarding
