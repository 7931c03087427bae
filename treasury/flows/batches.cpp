#include "treasury/flows/batches.hpp"

#include "treasury/flows/top_ups.hpp"

namespace treasury {
namespace {

base::Result<FundingBatch> recorded_batch(FlowTables& tables, FundingBatchId id,
                                          tables::Step& step) {
  const FundingBatch& batch = step.at(tables.batches, id);
  if (batch.status != FundingStatus::recorded) {
    return base::fail(base::ErrorCode::conflict, "status",
                      fmt::format("the batch is {}", name_of(batch.status)));
  }
  step.load(tables.shares, std::span<const ShareId>(batch.shares));
  return batch;
}

void release_reported(FlowTables& tables, const FundingBatch& batch, tables::Step& step) {
  std::vector<SharePage::Key> keys;
  for (const ShareId id : batch.shares) {
    const std::uint32_t lines = step.at(tables.shares, id).lines;
    for (std::uint32_t first = 0; first < lines; first += SharePage::max_lines) {
      keys.push_back({id, first});
    }
  }
  step.load(tables.pages, std::span<const SharePage::Key>(keys));
  for (const SharePage::Key& key : keys) {
    const wallets::ChannelId channel = step.at(tables.shares, key.share).channel;
    for (const SharePage::Line& line : step.at(tables.pages, key).lines) {
      step.put(tables.lists, listing(List::unbatched_top_ups, channel, line.top_up));
    }
  }
}

/// Loads what its lines will need together, since a step starts again after each miss.
SharePage load_share_page(FlowTables& tables, SharePage::Key key, tables::Step& step) {
  SharePage page = step.at(tables.pages, key);
  std::vector<TopUpId> top_ups;
  std::vector<wallets::WalletId> owners;
  for (const SharePage::Line& line : page.lines) {
    line.top_up ? top_ups.push_back(line.top_up) : owners.push_back(line.wallet);
  }
  step.load(tables.top_ups, std::span<const TopUpId>(top_ups));
  std::vector<wallets::TransferId> advances;
  for (const TopUpId id : top_ups) {
    const TopUp& top_up = step.at(tables.top_ups, id);
    top_up.transfer ? advances.push_back(top_up.transfer) : owners.push_back(top_up.wallet);
  }
  step.load(tables.wallets.transfers, std::span<const wallets::TransferId>(advances));
  step.load(tables.wallets.wallets, std::span<const wallets::WalletId>(owners));
  return page;
}

void open_share_page(FlowTables& tables, Share& share, tables::Step& step) {
  SharePage page = load_share_page(tables, {share.id, share.opened}, step);
  for (SharePage::Line& line : page.lines) {
    if (line.top_up) {
      TopUp reported = step.at(tables.top_ups, line.top_up);
      reported.batch = share.batch;
      step.put(tables.top_ups, reported);
    } else {
      const TopUp taken{.tenant = share.tenant,
                        .channel = share.channel,
                        .wallet = line.wallet,
                        .amount = {line.amount, share.amount.currency},
                        .batch = share.batch};
      line = {open_top_up(tables, taken, step)};
    }
    step.put(tables.lists, listing(List::batch_top_ups, share.batch, line.top_up));
    ++share.opened;
  }
  step.put(tables.pages, page);
}

void clear_share_page(FlowTables& tables, Share& share, tables::Step& step) {
  const SharePage page = load_share_page(tables, {share.id, share.cleared}, step);
  for (const SharePage::Line& line : page.lines) {
    clear_top_up(tables, line.top_up, step);
    ++share.cleared;
  }
  if (share.cleared == share.lines) {
    step.erase(tables.lists, listing(List::open_shares, share.id).id);
  }
}

}  // namespace

base::Result<> allocate_batch(FlowTables& tables, FundingBatchId id, tables::Step& step) {
  auto batch = recorded_batch(tables, id, step);
  if (!batch) return base::fail(batch);
  for (const ShareId share_id : batch->shares) {
    Share share = step.at(tables.shares, share_id);
    const ledger::AccountId cleared = ledger::system_account(
        tables.wallets.ledger, {share.tenant, ledger::Role::cleared_funds, share.amount.currency},
        step);
    const auto credit =
        expect_credit(tables.payments,
                      {share.tenant, share.amount.minor_units, cleared,
                       fmt::format("{} {}", name_of(batch->flow), batch->reference)},
                      step);
    if (!credit) return base::fail(credit);
    share.credit = *credit;
    step.put(tables.shares, share);
    step.put(tables.lists, listing(List::open_shares, share.id));
  }
  batch->status = FundingStatus::allocated;
  step.put(tables.batches, *batch);
  return {};
}

base::Result<> cancel_batch(FlowTables& tables, FundingBatchId id, tables::Step& step) {
  auto batch = recorded_batch(tables, id, step);
  if (!batch) return base::fail(batch);
  if (batch->flow != wallets::Flow::retail_cash_in) release_reported(tables, *batch, step);
  step.erase(tables.references,
             UsedReference::Key{UsedReference::Kind::batch, batch->flow, batch->channel,
                                std::string_view(batch->reference)});
  batch->status = FundingStatus::cancelled;
  step.put(tables.batches, *batch);
  return {};
}

void advance_share(FlowTables& tables, ShareId id, tables::Step& step) {
  Share share = step.at(tables.shares, id);
  if (share.opened < share.lines) {
    open_share_page(tables, share, step);
  } else if (share.cleared < share.lines &&
             step.at(tables.payments.credits, share.credit).status == CreditStatus::received) {
    clear_share_page(tables, share, step);
  } else {
    return;
  }
  step.put(tables.shares, share);
}

}  // namespace treasury
