#include "treasury/partner/incoming.hpp"

#include "wallets/wallets.hpp"

namespace treasury::partner {
namespace {

using Kind = BankMessage::Kind;
using Posted = base::Result<wallets::TransferId, Verdict>;

/// An enabled one if there is any, and null if none names the link.
const wallets::Channel* channel_of(const wallets::Tables& core, base::TenantId tenant,
                                   const BankMessage& message) {
  const wallets::TenantChannels* list = core.tenant_channels.find({tenant});
  if (list == nullptr) return nullptr;
  const wallets::Channel* found = nullptr;
  for (const wallets::ChannelId id : list->channels) {
    const wallets::Channel& channel = core.channels.at(id);
    if (is_partner_bank(channel.flow) && channel.link == message.key.link.view() &&
        channel.currency == message.amount.currency && (found == nullptr || !found->enabled)) {
      found = &channel;
    }
  }
  return found;
}

Verdict verdict_of(const base::Error& error) {
  if (error.code == base::ErrorCode::limit_exceeded) return Verdict::over_limit;
  return error.code == base::ErrorCode::conflict ? Verdict::wallet_restricted
                                                 : Verdict::invalid_amount;
}

Posted post_order(wallets::Tables& core, const wallets::Order& order, tables::Step& step) {
  return wallets::make_transfer(core, order, step).map_error(verdict_of);
}

Posted credit_wallet(wallets::Tables& core, const wallets::Channel& channel,
                     const wallets::Order& order, tables::Step& step) {
  const ledger::Account* account = core.ledger.accounts.find(order.to);
  if (account == nullptr || account->role != ledger::Role::wallet ||
      account->tenant != channel.tenant) {
    return tl::unexpected(Verdict::unknown_wallet);
  }
  if (account->currency != channel.currency) return tl::unexpected(Verdict::not_permitted);
  return post_order(core, order, step);
}

Posted post_message(wallets::Tables& core, const BankMessage& message, tables::Step& step) {
  const wallets::Tenant* tenant = wallets::find_tenant(core, message.tenant.view());
  const wallets::Channel* channel =
      tenant != nullptr ? channel_of(core, tenant->id, message) : nullptr;
  if (channel == nullptr || (!channel->enabled && message.kind == Kind::request)) {
    return tl::unexpected(Verdict::not_permitted);
  }
  const auto account = [&](ledger::Role role) {
    return ledger::system_account(core.ledger, {channel->tenant, role, channel->currency}, step);
  };
  const ledger::AccountId fiduciary = account(ledger::Role::fiduciary);
  wallets::Order order{wallets::Flow::within_partner_bank, fiduciary, fiduciary,
                       message.amount.minor_units, channel->id};
  if (!message.is_for_wallet) return post_order(core, order, step);

  order.flow = wallets::Flow::from_partner_bank;
  order.to = wallets::account_of(message.wallet);
  const Posted credited = credit_wallet(core, *channel, order, step);
  if (credited || message.kind == Kind::request) return credited;
  // The bank has taken the money already, so it owes it whatever becomes of it here.
  order.to = account(ledger::Role::adjustments);
  order.description = fmt::format(
      "Advice {:06} of the partner bank, which its wallet could not take", message.key.stan);
  return post_order(core, order, step);
}

Answer answer_of(Tables& tables, const Received& row, bool is_repeat, tables::Step& step) {
  const std::int64_t charge =
      row.transfer ? step.at(tables.wallets.transfers, row.transfer).charge.total() : 0;
  return {row.verdict, charge, is_repeat};
}

Answer reverse_received(Tables& tables, Received row, tables::Step& step) {
  if (row.is_reversed) return {.verdict = Verdict::approved, .is_repeat = true};
  if (row.transfer && step.at(tables.wallets.transfers, row.transfer).status ==
                          wallets::TransferStatus::completed) {
    const auto reversed = wallets::reverse_transfer(tables.wallets, row.transfer,
                                                    {.cause = "the bank reversed it"}, step);
    if (!reversed) return {Verdict::over_limit};
  }
  row.is_reversed = true;
  step.put(tables.received, row);
  return {Verdict::approved};
}

}  // namespace

Answer receive(Tables& tables, const BankMessage& message, tables::Step& step) {
  const Received* stored = step.find(tables.received, message.key);
  const bool is_known = stored != nullptr && step.now() - stored->at < repeat_window;
  Received row = is_known ? *stored : Received{message.key, step.now(), message.content};
  if (message.kind == Kind::reversal) return reverse_received(tables, row, step);
  if (row.is_reversed) {
    return {message.kind == Kind::advice ? Verdict::approved : Verdict::already_reversed};
  }
  if (row.content != message.content) return {Verdict::duplicate_mismatch};
  // An advice overrules a decline: the bank went ahead without us.
  if (is_known && (row.transfer || message.kind == Kind::request)) {
    return answer_of(tables, row, true, step);
  }
  Posted posted = post_message(tables.wallets, message, step);
  if (posted && step.at(tables.wallets.transfers, *posted).charge.total() > max_bank_charge) {
    step.undo();
    posted = tl::unexpected(Verdict::over_limit);
  }
  row.verdict = posted ? Verdict::approved : posted.error();
  row.transfer = posted.value_or(wallets::TransferId{});
  step.put(tables.received, row);
  return answer_of(tables, row, false, step);
}

}  // namespace treasury::partner
