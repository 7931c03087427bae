#include "treasury/flows/top_ups.hpp"

namespace treasury {
namespace {

ledger::AccountId cleared_funds_of(FlowTables& tables, const TopUp& top_up, tables::Step& step) {
  return ledger::system_account(
      tables.wallets.ledger, {top_up.tenant, ledger::Role::cleared_funds, top_up.amount.currency},
      step);
}

void put_top_up(FlowTables& tables, TopUp& top_up, TopUpStatus status, tables::Step& step) {
  const Listing queued = listing(List::waiting_top_ups, top_up.tenant, top_up.id);
  if (top_up.status == TopUpStatus::waiting) step.erase(tables.lists, queued.id);
  if (status == TopUpStatus::waiting) step.put(tables.lists, queued);
  top_up.status = status;
  top_up.updated = step.now();
  step.put(tables.top_ups, top_up);
}

/// Notes the transfer in `top_up`, or else the cause.
base::Result<> pay_into_wallet(FlowTables& tables, TopUp& top_up, ledger::AccountId from,
                               tables::Step& step) {
  const wallets::Channel& channel = tables.wallets.channels.at(top_up.channel);
  const wallets::Order order{
      channel.flow,    from, account_of(top_up.wallet), top_up.amount.minor_units, channel.id,
      top_up.reference};
  const auto made = channel.enabled
                        ? wallets::make_transfer(tables.wallets, order, step)
                        : base::fail(base::ErrorCode::conflict, "", "the channel is not enabled");
  top_up.cause = made ? "" : made.error().message;
  if (!made) return base::fail(made.error().code, "", made.error().message);
  top_up.transfer = *made;
  return {};
}

base::Result<TopUp> waiting_top_up(FlowTables& tables, TopUpId id, tables::Step& step) {
  const TopUp& top_up = step.at(tables.top_ups, id);
  if (top_up.status == TopUpStatus::waiting) return top_up;
  return base::fail(base::ErrorCode::conflict, "status",
                    fmt::format("the top-up is {}, not waiting", name_of(top_up.status)));
}

base::Result<> check_top_up_wallet(const FlowTables& tables, const wallets::Channel& channel,
                                   wallets::WalletId wallet) {
  const ledger::Account* account = customer_account(tables.wallets, wallet);
  if (account != nullptr && account->tenant == channel.tenant &&
      account->currency == channel.currency) {
    return {};
  }
  return base::fail(base::ErrorCode::not_found, "wallet_id",
                    "the channel's tenant has no such wallet in this currency");
}

/// Where an acquirer's references must be unique: in the channel, or in the platform's licence.
wallets::ChannelId reference_scope(const wallets::Channel& channel) {
  return channel.licence == wallets::Licence::tenant ? channel.id : wallets::ChannelId{};
}

UsedReference::Key reference_key(const wallets::Channel& channel, const FundingReport& report) {
  return {UsedReference::Kind::top_up, channel.flow, reference_scope(channel),
          std::string_view(report.reference)};
}

}  // namespace

const ledger::Account* customer_account(const wallets::Tables& tables, wallets::WalletId wallet) {
  const ledger::Account* account = tables.ledger.accounts.find(account_of(wallet));
  return account != nullptr && account->role == ledger::Role::wallet ? account : nullptr;
}

base::Result<ReportedTopUp> report_top_up(FlowTables& tables, const FundingReport& report,
                                          tables::Step& step) {
  using base::ErrorCode;
  const wallets::Channel& channel = tables.wallets.channels.at(report.channel);
  if (const UsedReference* used = step.find(tables.references, reference_key(channel, report))) {
    const TopUp& first = step.at(tables.top_ups, TopUpId{used->row});
    if (first.channel == channel.id && first.wallet == report.wallet &&
        first.amount.minor_units == report.amount) {
      return ReportedTopUp{first.id};
    }
    return base::fail(ErrorCode::conflict, "reference", "another payment has this reference");
  }
  if (!channel.enabled || !is_acquired(channel.flow)) {
    return base::fail(ErrorCode::invalid_value, "channel_id",
                      "must be an enabled channel for card_funding, qr_funding or direct_debit");
  }
  return check_top_up_wallet(tables, channel, report.wallet).map([&] {
    return ReportedTopUp{record_top_up(tables, report, step), true};
  });
}

TopUpId record_top_up(FlowTables& tables, const FundingReport& report, tables::Step& step) {
  const wallets::Channel& channel = tables.wallets.channels.at(report.channel);
  const UsedReference::Key key = reference_key(channel, report);
  if (const UsedReference* used = step.find(tables.references, key)) return {used->row};
  const TopUp top_up{.tenant = channel.tenant,
                     .channel = channel.id,
                     .wallet = report.wallet,
                     .amount = {report.amount, channel.currency},
                     .reference = report.reference};
  const TopUpId id = open_top_up(tables, top_up, step);
  step.put(tables.references, UsedReference{key, id.number});
  step.put(tables.lists, listing(List::unbatched_top_ups, channel.id, id));
  return id;
}

TopUpId open_top_up(FlowTables& tables, TopUp top_up, tables::Step& step) {
  top_up.id = step.next_id(tables.top_ups);
  top_up.created = step.now();
  const wallets::WalletId receivable = tables.wallets.channels.at(top_up.channel).receivable;
  const bool is_advanced =
      receivable && pay_into_wallet(tables, top_up, account_of(receivable), step);
  put_top_up(tables, top_up, is_advanced ? TopUpStatus::advanced : TopUpStatus::uncleared, step);
  step.put(tables.lists, listing(List::top_ups, top_up.tenant, top_up.id));
  return top_up.id;
}

void clear_top_up(FlowTables& tables, TopUpId id, tables::Step& step) {
  TopUp top_up = step.at(tables.top_ups, id);
  const ledger::AccountId cleared = cleared_funds_of(tables, top_up, step);
  if (top_up.status != TopUpStatus::advanced) {
    const bool is_credited = pay_into_wallet(tables, top_up, cleared, step).has_value();
    return put_top_up(tables, top_up, is_credited ? TopUpStatus::credited : TopUpStatus::waiting,
                      step);
  }
  // The receivable that lent it, though the channel may have another by now.
  const wallets::Order repayment{
      .flow = wallets::Flow::cleared_funds,
      .from = cleared,
      .to = step.at(tables.wallets.transfers, top_up.transfer).order.from,
      .amount = top_up.amount.minor_units,
      .description = top_up.reference};
  if (const auto repaid = wallets::make_transfer(tables.wallets, repayment, step); !repaid) {
    top_up.cause = "its receivable was not repaid: " + repaid.error().message;
  }
  put_top_up(tables, top_up, TopUpStatus::credited, step);
}

base::Result<> credit_top_up(FlowTables& tables, TopUpId id, wallets::WalletId wallet,
                             tables::Step& step) {
  auto top_up = waiting_top_up(tables, id, step);
  if (!top_up) return base::fail(top_up);
  if (wallet) top_up->wallet = wallet;
  return check_top_up_wallet(tables, tables.wallets.channels.at(top_up->channel), top_up->wallet)
      .and_then([&] {
        return pay_into_wallet(tables, *top_up, cleared_funds_of(tables, *top_up, step), step);
      })
      .map([&] { put_top_up(tables, *top_up, TopUpStatus::credited, step); });
}

base::Result<> return_top_up(FlowTables& tables, TopUpId id, const hsm::Sealed& creditor,
                             tables::Step& step) {
  auto top_up = waiting_top_up(tables, id, step);
  if (!top_up) return base::fail(top_up);
  const PaymentOrder order{.from = cleared_funds_of(tables, *top_up, step),
                           .amount = top_up->amount.minor_units,
                           .description = top_up->reference,
                           .sealed_creditor = creditor,
                           .top_up = id};
  return order_payment(tables.payments, order, step).map([&](PaymentId payment) {
    top_up->payment = payment;
    put_top_up(tables, *top_up, TopUpStatus::returned, step);
  });
}

void reopen_top_up(FlowTables& tables, TopUpId id, tables::Step& step) {
  const Listing::Key queued = listing(List::unreturned_top_ups, id).id;
  if (step.find(tables.lists, queued) == nullptr) return;
  TopUp top_up = step.at(tables.top_ups, id);
  top_up.cause = fmt::format("the bank did not pay it back with {}", reference_of(top_up.payment));
  top_up.payment = {};
  step.erase(tables.lists, queued);
  put_top_up(tables, top_up, TopUpStatus::waiting, step);
}

base::Result<> cancel_top_up(FlowTables& tables, TopUpId id, std::string_view cause,
                             tables::Step& step) {
  TopUp top_up = step.at(tables.top_ups, id);
  const Listing::Key unbatched = listing(List::unbatched_top_ups, top_up.channel, id).id;
  if (step.find(tables.lists, unbatched) == nullptr) {
    return base::fail(base::ErrorCode::conflict, "status",
                      "the top-up is in a batch, or has been cancelled");
  }
  if (top_up.status == TopUpStatus::advanced) {
    if (tables.wallets.ledger.accounts.at(account_of(top_up.wallet)).state ==
        ledger::AccountState::closed) {
      return base::fail(base::ErrorCode::conflict, "", "the wallet that was credited is closed");
    }
    auto taken =
        wallets::reverse_transfer(tables.wallets, top_up.transfer, {std::string(cause)}, step);
    if (!taken) return taken;
  }
  top_up.cause = cause;
  step.erase(tables.lists, unbatched);
  put_top_up(tables, top_up, TopUpStatus::cancelled, step);
  return {};
}

}  // namespace treasury
