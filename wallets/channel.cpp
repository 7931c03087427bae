#include "wallets/channel.hpp"

#include "wallets/wallets.hpp"

namespace wallets {
namespace {

base::Result<> check_channel_wallet(const Tables& tables, const Channel& channel, WalletId wallet,
                                    ledger::Role role, bool is_needed) {
  const std::string field = fmt::format("{}_wallet_id", name_of(role));
  if (!wallet) {
    if (!is_needed || !channel.enabled) return {};
    return base::fail(base::ErrorCode::required, field, "is needed to enable this channel");
  }
  const ledger::Account* account = tables.ledger.accounts.find(account_of(wallet));
  if (account != nullptr && account->tenant == channel.tenant && account->role == role &&
      account->currency == channel.currency) {
    return {};
  }
  return base::fail(
      base::ErrorCode::invalid_value, field,
      fmt::format("the tenant has no such {} wallet in this currency", name_of(role)));
}

/// A tenant has one fiduciary account in a currency, so one bank would be paid the other's due.
base::Result<> check_one_bank(const Tables& tables, const Channel& channel) {
  const auto names_a_bank = [&](const Channel& each) {
    return each.is_open_for(Flow::to_partner_bank, channel.currency) && !each.partner.iban.empty();
  };
  const TenantChannels* list = tables.tenant_channels.find({channel.tenant});
  if (list == nullptr || !names_a_bank(channel)) return {};
  for (const ChannelId id : list->channels) {
    const Channel& other = tables.channels.at(id);
    if (id != channel.id && names_a_bank(other) && other.partner.iban != channel.partner.iban) {
      return base::fail(base::ErrorCode::conflict, "partner",
                        "an enabled channel names another partner bank for this currency");
    }
  }
  return {};
}

base::Result<> check_channel(const Tables& tables, const Channel& channel) {
  using ledger::Role;
  const Flow flow = channel.flow;
  if (!is_top_up(flow) && !is_withdrawal(flow) && flow != Flow::to_partner_bank) {
    return base::fail(base::ErrorCode::invalid_value, "flow", "this flow needs no channel");
  }
  if (is_partner_bank(flow) && channel.enabled && channel.link.empty()) {
    return base::fail(base::ErrorCode::required, "link", "is needed to enable this channel");
  }
  for (const auto& valid :
       {check_label("name", channel.name, max_name_bytes),
        check_channel_wallet(tables, channel, channel.source, Role::source, is_top_up(flow)),
        check_channel_wallet(tables, channel, channel.destination, Role::destination,
                             is_withdrawal(flow)),
        check_channel_wallet(tables, channel, channel.receivable, Role::receivable, false)}) {
    if (!valid) return valid;
  }
  return check_one_bank(tables, channel);
}

}  // namespace

std::string_view name_of(Licence licence) {
  return licence == Licence::tenant ? "tenant" : "platform";
}

base::Result<ChannelId> put_channel(Tables& tables, Channel channel, tables::Step& step) {
  if (const auto valid = check_channel(tables, channel); !valid) return base::fail(valid);
  if (!channel.id) {
    const TenantChannels* stored = tables.tenant_channels.find({channel.tenant});
    TenantChannels list = stored != nullptr ? *stored : TenantChannels{{channel.tenant}};
    if (list.channels.size() == TenantChannels::max_channels) {
      return base::fail(base::ErrorCode::limit_exceeded, "",
                        fmt::format("a tenant has at most {} channels", list.channels.size()));
    }
    channel.id = list.channels.emplace_back(step.next_id(tables.channels));
    channel.created = step.now();
    step.put(tables.tenant_channels, list);
  }
  step.put(tables.channels, channel);
  return channel.id;
}

base::Result<const Channel*> usable_channel(const Tables& tables, base::TenantId tenant, Flow flow,
                                            base::Currency currency, ChannelId id) {
  const TenantChannels* list = tables.tenant_channels.find({tenant});
  const Channel* found = nullptr;
  for (const ChannelId each : list != nullptr ? list->channels : std::span<const ChannelId>()) {
    const Channel& channel = tables.channels.at(each);
    if ((id && each != id) || !channel.is_open_for(flow, currency)) continue;
    if (std::exchange(found, &channel) == nullptr) continue;
    return base::fail(base::ErrorCode::required, "channel_id",
                      fmt::format("several channels are enabled for {}; name one", name_of(flow)));
  }
  if (found != nullptr) return found;
  return base::fail(base::ErrorCode::invalid_value, "channel_id",
                    fmt::format("no{} channel is enabled for {} in {}", id ? " such" : "",
                                name_of(flow), base::currency_code(currency)));
}

ChannelId only_channel(const tables::Reader& stored, base::TenantId tenant, Flow flow,
                       base::Currency currency) {
  std::vector<ChannelId> open =
      stored.find<TenantChannels>({tenant}).value_or(TenantChannels{}).channels;
  std::erase_if(open,
                [&](ChannelId id) { return !stored.at<Channel>(id).is_open_for(flow, currency); });
  return open.size() == 1 ? open.front() : ChannelId{};
}

}  // namespace wallets
