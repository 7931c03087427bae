#include "wallets/transfer.hpp"

#include "base/names.hpp"
#include "wallets/charge.hpp"
#include "wallets/wallets.hpp"

namespace wallets {
namespace {

using ledger::Account;
using ledger::Overdraft;
using ledger::Role;

/// An order that has passed every check.
struct Plan {
  Transfer transfer;
  std::optional<Usage> usage;
  const Wallet* payer = nullptr;  ///< These two are null unless they are held to their limits.
  const Wallet* payee = nullptr;
};

bool is_customers(const Account& account) { return account.role == Role::wallet; }

base::Result<> check_order(const Order& order, const Account& from, const Account& to) {
  using base::ErrorCode;
  if (order.amount <= 0 || order.amount > base::max_amount) {
    return base::fail(ErrorCode::invalid_value, "amount", "must be above zero");
  }
  if (from.tenant != to.tenant) {
    return base::fail(ErrorCode::invalid_value, "to", "it belongs to another tenant");
  }
  if (from.currency != to.currency) {
    return base::fail(ErrorCode::invalid_value, "to", "it is in another currency");
  }
  if (from.id == to.id && is_customers(from)) {
    return base::fail(ErrorCode::invalid_value, "to", "it is the wallet that pays");
  }
  if ((from.is_mirror || to.is_mirror) && !is_back_office(order.flow)) {
    return base::fail(ErrorCode::invalid_value, from.is_mirror ? "from" : "to",
                      "the wallet's money is on a chain");
  }
  // Or money that is not real would become real.
  if (is_allowance(from.role) != is_allowance(to.role)) {
    return base::fail(ErrorCode::invalid_value, "to",
                      "the root and source wallets exchange money only with each other");
  }
  return check_label("description", order.description, max_description_bytes);
}

void price(const Tables& tables, const Account& from, const Account& to, Transfer& transfer,
           base::Instant now) {
  const Order& order = transfer.order;
  if (order.channel) {
    const Channel& channel = tables.channels.at(order.channel);
    if (is_top_up(order.flow)) transfer.source = account_of(channel.source);
    transfer.partner = account_of(channel.destination);
  }
  const Tariff* tariff =
      find_tariff(tables, {from.tenant, order.flow, from.currency, order.channel}, now);
  if (tariff == nullptr) return;
  transfer.charge = tariff->charge_on(order.amount);
  if (bank_collects_charge(order.flow)) return;
  const bool receiver_pays =
      is_customers(to) && (tariff->payer == FeePayer::receiver || !is_customers(from));
  transfer.payer = receiver_pays ? to.id : from.id;
}

base::Result<> check_transfer_funds(Tables& tables, const Transfer& transfer, tables::Step& step) {
  const auto lacks = [](std::string why) {
    return base::fail(base::ErrorCode::insufficient_funds, "amount", std::move(why));
  };
  const Order& order = transfer.order;
  const Account& from = tables.ledger.accounts.at(order.from);
  if (transfer.source && tables.ledger.accounts.at(transfer.source).available() < order.amount) {
    return lacks("the channel's source wallet cannot cover it");
  }
  if (transfer.payer == order.to && transfer.charge.total() > order.amount) {
    return lacks("the fee is more than the amount");
  }
  if (order.is_forced) return {};
  if (from.role == Role::receivable &&
      order.amount - from.available() > step.at(tables.wallets, WalletId{from.id.number}).cap) {
    return lacks("it would pass the cap of the channel's receivable");
  }
  if (!from.may_go_negative && from.available() < transfer.debit()) {
    return lacks("the available balance is too low");
  }
  return {};
}

/// Money between a customer's own wallets meets no limit.
base::Result<> check_wallets(Tables& tables, Plan& plan, tables::Step& step) {
  Transfer& transfer = plan.transfer;
  const Order& order = transfer.order;
  const std::array ids{WalletId{order.from.number}, WalletId{order.to.number}};
  step.load(tables.wallets, std::span<const WalletId>(ids));
  const auto wallet_at = [&](WalletId id) {
    return is_customers(tables.ledger.accounts.at(account_of(id))) ? &step.at(tables.wallets, id)
                                                                   : nullptr;
  };
  const Wallet* from = wallet_at(ids[0]);
  const Wallet* to = wallet_at(ids[1]);
  for (const auto& [field, wallet] : {std::pair{"from", from}, {"to", to}}) {
    if (wallet == nullptr) continue;
    if (auto open = check_open(tables, *wallet, field); !open) return open;
    if (wallet->is_merchants) transfer.merchants.push_back(wallet->customer);
  }
  if (from != nullptr && to != nullptr && from->customer && from->customer == to->customer &&
      from->type && to->type) {
    return {};
  }
  plan.payer = from;
  plan.payee = to;
  if (from == nullptr) return {};
  const auto usage =
      usage_after(tables, *from, order.flow, {order.amount, transfer.currency}, step);
  if (!usage) return base::fail(usage);
  plan.usage = *usage;
  transfer.uses_limits = usage->has_value();
  return {};
}

base::Result<> check_payers_approval(Tables& tables, const Plan& plan, tables::Step& step) {
  const Order& order = plan.transfer.order;
  if (plan.payer == nullptr || order.is_approved ||
      !is_high_value(tables, *plan.payer, order.amount, step)) {
    return {};
  }
  if (order.flow != Flow::transfer && order.flow != Flow::card_load &&
      order.flow != Flow::merchant_payment && order.flow != Flow::bank_payout &&
      order.flow != Flow::instant_payout) {
    return base::fail(
        base::ErrorCode::limit_exceeded, "amount",
        "so high a value goes only by a transfer or a payout that its payer approves");
  }
  return base::fail(base::ErrorCode::required, "biometric_approval_id",
                    "so high a value needs its payer's biometric approval");
}

/// It comes last, or refusals that cost nothing would tell a payer the payee's balance.
base::Result<> check_payees_room(Tables& tables, const Plan& plan, tables::Step& step) {
  if (plan.payee == nullptr) return {};
  const Transfer& transfer = plan.transfer;
  const std::int64_t fee = transfer.payer == transfer.order.to ? transfer.charge.total() : 0;
  return check_room(tables, *plan.payee, transfer.order.amount - fee, step);
}

/// So that no later part of a step can fail. Fee accounts hold a part of what these have held.
base::Result<> check_size(const Account& from, const Account& to) {
  constexpr std::int64_t most = ledger::max_balance / 2;
  if (std::abs(from.posted) < most && from.held < most && std::abs(to.posted) < most) return {};
  return base::fail(base::ErrorCode::limit_exceeded, "amount", "a balance would pass its limit");
}

base::Result<Plan> plan_transfer(Tables& tables, const Order& order, tables::Step& step) {
  const Account& from = tables.ledger.accounts.at(order.from);
  const Account& to = tables.ledger.accounts.at(order.to);
  Plan plan{{.id = step.next_id(tables.transfers),
             .tenant = from.tenant,
             .order = order,
             .currency = from.currency,
             .created = step.now()}};
  const bool is_priced = !is_back_office(order.flow);
  return check_order(order, from, to)
      .and_then([&] { return check_size(from, to); })
      .and_then([&] {
        if (is_priced) price(tables, from, to, plan.transfer, step.now());
        return is_priced ? check_wallets(tables, plan, step) : base::Result<>();
      })
      .and_then([&] { return check_transfer_funds(tables, plan.transfer, step); })
      .and_then([&] { return check_payers_approval(tables, plan, step); })
      .and_then([&] { return check_payees_room(tables, plan, step); })
      .map([&] { return std::move(plan); });
}

/// With `sign` -1, the legs that take it back.
Legs legs_of(Tables& tables, const Transfer& transfer, const Order& order, const Charge& charge,
             std::int64_t sign, tables::Step& step) {
  const auto system = [&](Role role) {
    return ledger::system_account(tables.ledger, {transfer.tenant, role, transfer.currency}, step);
  };
  Legs legs;
  if (order.from != order.to) legs = {{order.from, -order.amount}, {order.to, order.amount}};
  if (transfer.source) {
    legs.push_back({transfer.source, -order.amount});
    legs.push_back({system(Role::root), order.amount});
  }
  if (charge.tariff) {
    add_charge(tables.ledger, order.flow, charge,
               transfer.payer ? transfer.payer : system(Role::bank_fees_receivable),
               transfer.partner, legs, step);
  }
  for (ledger::Movement& leg : legs) leg.amount *= sign;
  return legs;
}

base::Result<ledger::PostingId> post_legs(Tables& tables, ledger::Purpose purpose, TransferId id,
                                          const Legs& legs, tables::Step& step) {
  if (legs.empty()) return ledger::PostingId{};
  for (const ledger::Movement& leg : legs) {
    if (!tables.ledger.accounts.at(leg.account).is_mirror) continue;
    step.put(tables.stirred_mirrors, StirredMirror{{leg.account}});
  }
  return ledger::post(tables.ledger,
                      {purpose, id.number, {legs.data(), legs.size()}, Overdraft::allow}, step);
}

void set_status(Tables& tables, Transfer& transfer, TransferStatus status, tables::Step& step) {
  transfer.status = status;
  transfer.updated = step.now();
  step.put(tables.transfers, transfer);
  const auto event = step.next_id(tables.transfer_events);
  step.put(tables.transfer_events,
           TransferEvent{event, step.now(), transfer.tenant, transfer.id, status});
  for (const CustomerId merchant : transfer.merchants) {
    step.put(tables.merchant_events, MerchantTransferEvent{{{merchant, event}}});
  }
}

void watch_limits(Tables& tables, const Transfer& transfer, tables::Step& step) {
  if (transfer.merchants.empty()) return;
  for (const ledger::AccountId id : {transfer.order.from, transfer.order.to}) {
    if (!is_customers(tables.ledger.accounts.at(id))) continue;
    const Wallet& wallet = step.at(tables.wallets, WalletId{id.number});
    if (wallet.is_merchants && is_near_a_limit(tables, wallet, step)) {
      step.put(tables.near_limits, NearLimit{{wallet.customer}});
    }
  }
}

base::Result<> post_transfer(Tables& tables, Transfer& transfer, tables::Step& step) {
  const Legs legs = legs_of(tables, transfer, transfer.order, transfer.charge, 1, step);
  return post_legs(tables, ledger::Purpose::transfer, transfer.id, legs, step)
      .map([&](ledger::PostingId posting) {
        transfer.posting = posting;
        set_status(tables, transfer, TransferStatus::completed, step);
      });
}

base::Result<Transfer> transfer_that_is(Tables& tables, TransferId id, TransferStatus status,
                                        tables::Step& step) {
  const Transfer& transfer = step.at(tables.transfers, id);
  if (transfer.status == status) return transfer;
  return base::fail(
      base::ErrorCode::conflict, "status",
      fmt::format("the transfer is {}, not {}", name_of(transfer.status), name_of(status)));
}

base::Result<Transfer> release(Tables& tables, TransferId id, tables::Step& step) {
  auto transfer = transfer_that_is(tables, id, TransferStatus::pending, step);
  if (!transfer) return transfer;
  const auto freed = ledger::change_hold(tables.ledger, transfer->order.from, -transfer->debit(),
                                         Overdraft::allow, step);
  return freed ? transfer : base::fail(freed);
}

void give_back_limits(Tables& tables, const Transfer& transfer, tables::Step& step) {
  if (!transfer.uses_limits) return;
  const Wallet wallet = step.at(tables.wallets, WalletId{transfer.order.from.number});
  restore_limits(tables, wallet, transfer.order.flow, {transfer.order.amount, transfer.currency},
                 transfer.created, step);
}

}  // namespace

std::string_view name_of(TransferStatus status) {
  return base::name_among({"none", "pending", "completed", "failed", "reversed"}, status);
}

base::Result<> check_transfer(Tables& tables, const Order& order, tables::Step& step) {
  return plan_transfer(tables, order, step).map([](const Plan& /*plan*/) {});
}

base::Result<TransferId> make_transfer(Tables& tables, const Order& order, tables::Step& step) {
  auto plan = plan_transfer(tables, order, step);
  if (!plan) return base::fail(plan);
  return post_transfer(tables, plan->transfer, step).map([&] {
    if (plan->usage) step.put(tables.usage, *plan->usage);
    watch_limits(tables, plan->transfer, step);
    return plan->transfer.id;
  });
}

base::Result<TransferId> hold_transfer(Tables& tables, const Order& order, tables::Step& step) {
  auto plan = plan_transfer(tables, order, step);
  if (!plan) return base::fail(plan);
  Transfer& transfer = plan->transfer;
  base::invariant(!transfer.source, "a top-up is never held");
  return ledger::change_hold(tables.ledger, order.from, transfer.debit(), Overdraft::allow, step)
      .map([&] {
        if (plan->usage) step.put(tables.usage, *plan->usage);
        set_status(tables, transfer, TransferStatus::pending, step);
        watch_limits(tables, transfer, step);
        return transfer.id;
      });
}

base::Result<> complete_transfer(Tables& tables, TransferId id, tables::Step& step) {
  return release(tables, id, step).and_then([&](Transfer transfer) {
    return post_transfer(tables, transfer, step);
  });
}

base::Result<> fail_transfer(Tables& tables, TransferId id, std::string_view cause,
                             tables::Step& step) {
  return release(tables, id, step).map([&](Transfer transfer) {
    give_back_limits(tables, transfer, step);
    transfer.cause = cause;
    set_status(tables, transfer, TransferStatus::failed, step);
  });
}

base::Result<> reverse_transfer(Tables& tables, TransferId id, const Reversal& reversal,
                                tables::Step& step) {
  auto transfer = transfer_that_is(tables, id, TransferStatus::completed, step);
  if (!transfer) return base::fail(transfer);
  Order order = transfer->order;
  if (reversal.instead_of_from) order.from = reversal.instead_of_from;
  if (reversal.instead_of_to) order.to = reversal.instead_of_to;
  Charge refund = reversal.refunds_charge ? transfer->charge : Charge{};
  // A partner that has been settled has had its fee.
  if (reversal.instead_of_to) refund.third_party = 0;
  const auto posting = post_legs(tables, ledger::Purpose::transfer_reversal, id,
                                 legs_of(tables, *transfer, order, refund, -1, step), step);
  if (!posting) return base::fail(posting);
  give_back_limits(tables, *transfer, step);
  transfer->reversal = *posting;
  transfer->cause = reversal.cause;
  transfer->charge_refunded = reversal.refunds_charge;
  set_status(tables, *transfer, TransferStatus::reversed, step);
  return {};
}

}  // namespace wallets
