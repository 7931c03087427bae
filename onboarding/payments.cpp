#include "onboarding/payments.hpp"

#include "onboarding/challenges.hpp"
#include "onboarding/identifiers.hpp"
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

base::Result<> check_usable(const Registry& registry, const Method& method) {
  if (method.stage != Stage::active) {
    return base::fail(base::ErrorCode::conflict, "stage",
                      fmt::format("the payment method is {}, not active", name_of(method.stage)));
  }
  if (method.type != MethodType::debit_card ||
      !has_expired(instrument_of(registry.persons, method)["expiry"], registry.now())) {
    return {};
  }
  return base::fail(base::ErrorCode::conflict, "expiry", "the card has expired; link its renewal");
}

bool is_on_its_way(const Registry& registry, const MethodPayment& payment) {
  treasury::FlowTables& flows = registry.tables.flows;
  if (payment.top_up) {
    return registry.step.at(flows.top_ups, payment.top_up).status < treasury::TopUpStatus::credited;
  }
  if (payment.status != TransferStatus{}) return payment.status == TransferStatus::pending;
  const treasury::PaymentId by_bank =
      registry.step.at(flows.withdrawals, payment.withdrawal).payment;
  return registry.step.at(flows.payments.payments, by_bank).status < treasury::PaymentStatus::paid;
}

base::Result<> check_count(const std::vector<MethodPayment>& on_their_way) {
  const auto pending =
      std::ranges::count(on_their_way, TransferStatus::pending, &MethodPayment::status);
  if (std::cmp_less(pending, MethodPayment::max_pending) &&
      on_their_way.size() < MethodPayment::max_on_their_way) {
    return {};
  }
  return base::fail(
      base::ErrorCode::limit_exceeded, "",
      fmt::format("a customer has at most {} payments that wait for a partner, and {} on their way",
                  MethodPayment::max_pending, MethodPayment::max_on_their_way));
}

/// So that money is not taken which, as things stand, could not be credited.
base::Result<> check_top_up(const Registry& registry, const wallets::Wallet& wallet,
                            const MethodPayment& payment,
                            const std::vector<MethodPayment>& on_their_way) {
  auto& [tables, persons, step] = registry;
  std::int64_t coming = payment.amount.minor_units;
  for (const MethodPayment& other : on_their_way) {
    const bool is_in_wallet = other.top_up && step.at(tables.flows.top_ups, other.top_up).transfer;
    if (other.direction == Direction::top_up && !is_in_wallet &&
        other.amount.currency == payment.amount.currency) {
      coming = base::checked_add(coming, other.amount.minor_units).value_or(coming);
    }
  }
  const wallets::Order credit{
      .flow = tables.wallets.channels.at(payment.channel).flow,
      .from = ledger::system_account(
          tables.wallets.ledger,
          {payment.tenant, ledger::Role::cleared_funds, payment.amount.currency}, step),
      .to = account_of(wallet.id),
      .amount = payment.amount.minor_units,
      .channel = payment.channel,
      .is_forced = true};
  return check_transfer(tables.wallets, credit, step).and_then([&] {
    return check_room(registry.tables.wallets, wallet, coming, registry.step);
  });
}

bool is_surely_unsent(const Registry& registry, const MethodPayment& payment) {
  return payment.sending == Sending::unsent && !registry.step.was_restored(payment);
}

void put_payment(const Registry& registry, const MethodPayment& payment) {
  registry.step.put(registry.tables.payments, payment);
  registry.set_queued(List::pending_payments, payment.id.number,
                      payment.status == TransferStatus::pending);
}

void announce_payment(const Registry& registry, const MethodPayment& payment, EventType type) {
  registry.announce({.tenant = payment.tenant,
                     .customer = payment.customer,
                     .type = type,
                     .method = payment.method,
                     .payment = payment.id});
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
  if (const auto usable = check_usable(registry, method); !usable) return base::fail(usable);
  Dossier dossier = registry.dossier(method.customer);
  const std::vector<MethodPayment> on_their_way = payments_on_their_way(registry, dossier);
  if (const auto counted = check_count(on_their_way); !counted) return base::fail(counted);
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
                         ? check_top_up(registry, *wallet, payment, on_their_way)
                         : withdraw(registry, method, order.approval, payment);
  if (!begun) return base::fail(begun);
  if (needs_partner(method, order.direction)) {
    payment.status = TransferStatus::pending;
    step.put(tables.errands, Errand{{ErrandKind::payment, payment.id.number}, method.partner});
    step.put(tables.errands, Errand{{ErrandKind::payment_clock, payment.id.number},
                                    "",
                                    step.now() + MethodPayment::overdue_after});
  }
  dossier.recent_payments.clear();
  for (const MethodPayment& other : on_their_way) dossier.recent_payments.push_back(other.id);
  dossier.recent_payments.push_back(payment.id);
  step.put(tables.dossiers, dossier);
  put_payment(registry, payment);
  step.put(tables.lists,
           Listed{{{{List::method_payments, method.id.number}, {payment.id.number}}}});
  return payment;
}

std::vector<MethodPayment> payments_on_their_way(const Registry& registry, const Dossier& dossier) {
  auto& [tables, persons, step] = registry;
  step.load(tables.payments, std::span(dossier.recent_payments));
  std::vector<MethodPayment> payments;
  std::vector<treasury::TopUpId> top_ups;
  std::vector<treasury::WithdrawalId> withdrawals;
  for (const MethodPaymentId id : dossier.recent_payments) {
    const MethodPayment& payment = payments.emplace_back(step.at(tables.payments, id));
    if (payment.top_up) top_ups.push_back(payment.top_up);
    if (payment.withdrawal) withdrawals.push_back(payment.withdrawal);
  }
  step.load(tables.flows.top_ups, std::span<const treasury::TopUpId>(top_ups));
  step.load(tables.flows.withdrawals, std::span<const treasury::WithdrawalId>(withdrawals));
  std::vector<treasury::PaymentId> by_bank;
  for (const treasury::WithdrawalId id : withdrawals) {
    if (const auto payment = step.at(tables.flows.withdrawals, id).payment)
      by_bank.push_back(payment);
  }
  step.load(tables.flows.payments.payments, std::span<const treasury::PaymentId>(by_bank));
  std::erase_if(payments, [&](const auto& payment) { return !is_on_its_way(registry, payment); });
  return payments;
}

base::Result<MethodPayment> begin_sending(const Registry& registry, MethodPaymentId id) {
  MethodPayment payment = registry.step.at(registry.tables.payments, id);
  if (payment.status != TransferStatus::pending || payment.sending == Sending::sent) return payment;
  bool goes_out = payment.sending == Sending::unsent;
  if (goes_out) {
    const Method method = registry.step.at(registry.tables.methods, payment.method);
    const auto wallet = check_usable(registry, method).and_then([&] {
      return wallet_for(registry, method, payment.wallet);
    });
    if (!wallet && is_surely_unsent(registry, payment)) {
      return conclude_payment(registry, id, "", {false, wallet.error().message});
    }
    goes_out = wallet.has_value();
  }
  payment.sending = goes_out ? Sending::sent : Sending::stopped;
  if (!goes_out) registry.end_errand({ErrandKind::payment, id.number});
  put_payment(registry, payment);
  return payment;
}

base::Result<MethodPayment> stop_sending(const Registry& registry, MethodPaymentId id) {
  MethodPayment payment = registry.step.at(registry.tables.payments, id);
  if (is_surely_unsent(registry, payment)) {
    return conclude_payment(registry, id, "", {false, "it was stopped before it was sent"});
  }
  payment.sending = std::max(payment.sending, Sending::stopping);
  put_payment(registry, payment);
  return payment;
}

void note_payment_overdue(const Registry& registry, MethodPaymentId id) {
  const MethodPayment payment = registry.step.at(registry.tables.payments, id);
  registry.end_errand({ErrandKind::payment_clock, id.number});
  if (payment.status != TransferStatus::pending) return;
  announce_payment(registry, payment, EventType::payment_overdue);
}

base::Result<MethodPayment> conclude_payment(const Registry& registry, MethodPaymentId id,
                                             const std::string& reference, const Ruling& ruling) {
  auto& [tables, persons, step] = registry;
  MethodPayment payment = step.at(tables.payments, id);
  if (payment.status != TransferStatus::pending) return payment;
  payment.status = ruling.is_approved ? TransferStatus::completed : TransferStatus::failed;
  if (!ruling.is_approved) payment.cause = ruling.reason;
  if (payment.withdrawal) {
    const wallets::TransferId held = step.at(tables.flows.withdrawals, payment.withdrawal).transfer;
    auto ended = ruling.is_approved ? complete_transfer(tables.wallets, held, step)
                                    : fail_transfer(tables.wallets, held, ruling.reason, step);
    if (!ended) return base::fail(ended);
  } else if (ruling.is_approved) {
    payment.top_up = record_top_up(
        tables.flows, {payment.channel, payment.wallet, payment.amount.minor_units, reference},
        step);
  }
  put_payment(registry, payment);
  registry.end_errand({ErrandKind::payment, id.number});
  registry.end_errand({ErrandKind::payment_clock, id.number});
  announce_payment(registry, payment,
                   ruling.is_approved ? EventType::payment_completed : EventType::payment_failed);
  return payment;
}

}  // namespace onboarding
