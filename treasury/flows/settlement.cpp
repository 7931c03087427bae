#include "treasury/flows/settlement.hpp"

#include <map>

namespace treasury {
namespace {

using SharingChannels = std::vector<const wallets::Channel*>;

std::map<wallets::WalletId, SharingChannels> channels_by_destination(const wallets::Tables& tables,
                                                                     base::TenantId tenant) {
  std::map<wallets::WalletId, SharingChannels> destinations;
  const wallets::TenantChannels* list = tables.tenant_channels.find({tenant});
  if (list == nullptr) return destinations;
  for (const wallets::ChannelId id : list->channels) {
    const wallets::Channel& channel = tables.channels.at(id);
    if (channel.destination) destinations[channel.destination].push_back(&channel);
  }
  return destinations;
}

/// The channel whose partner is paid.
base::Result<const wallets::Channel*> channel_to_settle(const SharingChannels& channels) {
  const auto refuse = [](const char* why) {
    return base::fail(base::ErrorCode::conflict, "", why);
  };
  const wallets::Channel* paid = nullptr;
  for (const wallets::Channel* channel : channels) {
    if (channel->partner.iban.empty()) {
      if (channel->flow == wallets::Flow::value_added) return refuse("it is kept for month end");
    } else if (paid == nullptr) {
      paid = channel;
    } else if (paid->partner.iban != channel->partner.iban) {
      return refuse("its channels name different partner accounts");
    }
  }
  if (paid == nullptr) return refuse("none of its channels has a partner account");
  return paid;
}

}  // namespace

PartnerSettlement settle_partners(PaymentTables& tables, base::TenantId tenant,
                                  wallets::WalletId only, tables::Step& step) {
  PartnerSettlement settlement;
  for (const auto& [destination, channels] : channels_by_destination(tables.wallets, tenant)) {
    const ledger::Account account = tables.wallets.ledger.accounts.at(account_of(destination));
    if ((only && destination != only) || account.available() <= 0) continue;
    settlement.has_more = settlement.payments.size() == max_settlement_payments;
    if (settlement.has_more) break;
    const auto payment = channel_to_settle(channels).and_then([&](const wallets::Channel* channel) {
      return order_payment(
          tables,
          {account.id, std::min(account.available(), base::max_amount), channel->partner,
           fmt::format("Settlement of {}", name_of(channel->flow))},
          step);
    });
    if (payment) {
      settlement.payments.push_back(*payment);
    } else {
      settlement.skipped.push_back(
          {destination, {account.available(), account.currency}, payment.error().text()});
    }
  }
  return settlement;
}

base::Result<FloatTopUp> top_up_float(PaymentTables& tables, PoolKey key, tables::Step& step) {
  const PoolAccount* pool = tables.pools.find(key);
  if (pool == nullptr || pool->float_account.iban.empty()) {
    return base::fail(base::ErrorCode::invalid_value, "currency",
                      "the tenant has no pool with a card float in this currency");
  }
  ledger::Tables& books = tables.wallets.ledger;
  const auto kept =
      ledger::system_account(books, {key.tenant, ledger::Role::card_float, key.currency}, step);
  // The float is an asset, so its balance is negative.
  const std::int64_t shortfall = pool->float_target + books.accounts.at(kept).posted;
  if (shortfall <= 0) return FloatTopUp{};
  const PaymentOrder order{kept, std::min(shortfall, base::max_amount), pool->float_account,
                           "Card float", wallets::Flow::card_float};
  return order_payment(tables, order, step).map([&](PaymentId payment) {
    return FloatTopUp{order.amount, payment};
  });
}

bool is_float_low(const tables::Reader& stored, const PoolAccount& pool) {
  if (pool.float_target == 0) return false;
  const auto kept = stored.find<ledger::SystemAccount>(
      {pool.id.tenant, ledger::Role::card_float, pool.id.currency});
  const std::int64_t left = kept ? -stored.at<ledger::Account>(kept->account).posted : 0;
  return left < (pool.float_target + 1) / 2;
}

}  // namespace treasury
