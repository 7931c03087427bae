#include <map>

#include "treasury/flows/batches.hpp"
#include "treasury/flows/top_ups.hpp"

namespace treasury {
namespace {

struct DraftShare {
  std::int64_t amount = 0;
  std::vector<SharePage::Line> lines;
};

struct DraftBatch {
  std::map<wallets::ChannelId, DraftShare> shares;
  std::int64_t total = 0;

  base::Result<> add(wallets::ChannelId channel, const SharePage::Line& line, std::int64_t amount) {
    DraftShare& share = shares[channel];
    share.lines.push_back(line);
    share.amount += amount;
    total += amount;
    if (total <= base::max_amount && shares.size() <= max_funding_shares) return {};
    return base::fail(base::ErrorCode::limit_exceeded, "lines",
                      fmt::format("a batch has at most {} channels, and a total of at most {}",
                                  max_funding_shares, base::max_amount));
  }
};

base::Result<wallets::ChannelId> retail_channel(const wallets::Tables& tables,
                                                base::TenantId tenant, const NewFundingBatch& batch,
                                                const std::string& place) {
  std::vector<wallets::ChannelId> found;
  if (const wallets::TenantChannels* list = tables.tenant_channels.find({tenant})) {
    std::ranges::copy_if(list->channels, std::back_inserter(found), [&](wallets::ChannelId id) {
      const wallets::Channel& channel = tables.channels.at(id);
      return channel.enabled && channel.flow == batch.flow && channel.currency == batch.currency &&
             (batch.channel_name.empty() || channel.name == batch.channel_name);
    });
  }
  if (found.size() == 1) return found[0];
  return base::fail(
      base::ErrorCode::invalid_value, place,
      fmt::format(fmt::runtime(found.empty()
                                   ? "tenant {} has no such channel enabled for retail_cash_in"
                                   : "tenant {} has several channels that fit; give channel_name"),
                  tables.tenants.at(tenant).slug.view()));
}

base::Result<DraftBatch> draft_takings(const FlowTables& tables, const NewFundingBatch& batch) {
  DraftBatch draft;
  std::map<base::TenantId, wallets::ChannelId> channels;
  for (const FundingLine& line : batch.lines) {
    const ledger::Account* account = customer_account(tables.wallets, line.wallet);
    if (account == nullptr || account->currency != batch.currency) {
      return base::fail(base::ErrorCode::invalid_value, line.place,
                        "there is no such wallet in the batch's currency");
    }
    wallets::ChannelId& channel = channels[account->tenant];
    if (!channel) {
      const auto found = retail_channel(tables.wallets, account->tenant, batch, line.place);
      if (!found) return base::fail(found);
      channel = *found;
    }
    const auto added = draft.add(channel, {{}, line.wallet, line.amount}, line.amount);
    if (!added) return base::fail(added);
  }
  return draft;
}

/// The top-up of each line. It loads them together, since a step starts again after each miss.
base::Result<std::vector<TopUpId>> find_reported(FlowTables& tables, const NewFundingBatch& batch,
                                                 tables::Step& step) {
  std::vector<UsedReference::Key> keys;
  keys.reserve(batch.lines.size());
  for (const FundingLine& line : batch.lines) {
    keys.push_back(
        {UsedReference::Kind::top_up, batch.flow, batch.channel, std::string_view(line.reference)});
  }
  step.load(tables.references, std::span<const UsedReference::Key>(keys));
  std::vector<TopUpId> ids;
  for (const UsedReference::Key& key : keys) {
    const UsedReference* used = step.find(tables.references, key);
    if (used == nullptr) {
      return base::fail(base::ErrorCode::invalid_value, batch.lines[ids.size()].place,
                        "no payment was reported with this reference, for this flow and licence");
    }
    ids.push_back({used->row});
  }
  step.load(tables.top_ups, std::span<const TopUpId>(ids));
  std::vector<Listing::Key> unbatched;
  unbatched.reserve(ids.size());
  for (const TopUpId id : ids) {
    unbatched.push_back(
        listing(List::unbatched_top_ups, step.at(tables.top_ups, id).channel, id).id);
  }
  step.load(tables.lists, std::span<const Listing::Key>(unbatched));
  return ids;
}

base::Result<DraftBatch> draft_settlement(FlowTables& tables, const NewFundingBatch& batch,
                                          tables::Step& step) {
  const auto ids = find_reported(tables, batch, step);
  if (!ids) return base::fail(ids);
  DraftBatch draft;
  for (std::size_t place = 0; place < ids->size(); ++place) {
    const FundingLine& line = batch.lines[place];
    const TopUp& top_up = step.at(tables.top_ups, (*ids)[place]);
    if (top_up.amount.currency != batch.currency ||
        (line.amount != 0 && line.amount != top_up.amount.minor_units)) {
      return base::fail(base::ErrorCode::invalid_value, line.place,
                        "the payment was reported as " + base::format_money(top_up.amount));
    }
    const Listing::Key unbatched = listing(List::unbatched_top_ups, top_up.channel, top_up.id).id;
    if (step.find(tables.lists, unbatched) == nullptr) {
      return base::fail(base::ErrorCode::conflict, line.place,
                        "the payment is on another line or in another batch, or was cancelled");
    }
    step.erase(tables.lists, unbatched);
    const auto added = draft.add(top_up.channel, {top_up.id}, top_up.amount.minor_units);
    if (!added) return base::fail(added);
  }
  return draft;
}

ShareId put_share(FlowTables& tables, const FundingBatch& batch, wallets::ChannelId channel,
                  const DraftShare& draft, tables::Step& step) {
  const Share share{.id = step.next_id(tables.shares),
                    .tenant = tables.wallets.channels.at(channel).tenant,
                    .batch = batch.id,
                    .channel = channel,
                    .amount = {draft.amount, batch.total.currency},
                    .lines = static_cast<std::uint32_t>(draft.lines.size())};
  for (std::uint32_t first = 0; first < share.lines; first += SharePage::max_lines) {
    const auto lines =
        std::span(draft.lines).subspan(first, std::min(SharePage::max_lines, share.lines - first));
    step.put(tables.pages, SharePage{{share.id, first}, {lines.begin(), lines.end()}});
  }
  step.put(tables.shares, share);
  return share.id;
}

base::Result<> check_new_batch(const FlowTables& tables, const NewFundingBatch& batch) {
  if (batch.lines.empty()) return base::fail(base::ErrorCode::required, "lines", "there are none");
  if (!batch.channel) return {};
  const wallets::Channel& channel = tables.wallets.channels.at(batch.channel);
  if (batch.flow != wallets::Flow::retail_cash_in && channel.flow == batch.flow &&
      channel.licence == wallets::Licence::tenant) {
    return {};
  }
  return base::fail(base::ErrorCode::invalid_value, "channel_id",
                    "is only for a card or QR channel of this flow under its tenant's licence");
}

}  // namespace

base::Result<FundingBatchId> record_batch(FlowTables& tables, const NewFundingBatch& batch,
                                          tables::Step& step) {
  if (const auto valid = check_new_batch(tables, batch); !valid) return base::fail(valid);
  const UsedReference::Key key{UsedReference::Kind::batch, batch.flow, batch.channel,
                               std::string_view(batch.reference)};
  if (step.find(tables.references, key) != nullptr) {
    return base::fail(base::ErrorCode::conflict, "reference", "another batch has this reference");
  }
  const auto draft = batch.flow == wallets::Flow::retail_cash_in
                         ? draft_takings(tables, batch)
                         : draft_settlement(tables, batch, step);
  if (!draft) return base::fail(draft);
  FundingBatch row{.id = step.next_id(tables.batches),
                   .channel = batch.channel,
                   .flow = batch.flow,
                   .reference = batch.reference,
                   .total = {draft->total, batch.currency},
                   .status = FundingStatus::recorded,
                   .created = step.now()};
  if (batch.total != 0 && batch.total != draft->total) {
    return base::fail(base::ErrorCode::invalid_value, "total",
                      "the lines add up to " + base::format_money(row.total));
  }
  if (batch.channel) row.tenant = tables.wallets.channels.at(batch.channel).tenant;
  for (const auto& [channel, share] : draft->shares) {
    row.shares.push_back(put_share(tables, row, channel, share, step));
  }
  step.put(tables.batches, row);
  step.put(tables.references, UsedReference{key, row.id.number});
  if (!batch.channel) return row.id;
  return allocate_batch(tables, row.id, step).map([&] { return row.id; });
}

}  // namespace treasury
