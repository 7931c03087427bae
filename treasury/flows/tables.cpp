#include "treasury/flows/tables.hpp"

#include "base/names.hpp"

namespace treasury {
namespace {

void verify_top_up(const tables::Reader& stored, const TopUp& top_up, tables::Findings& findings) {
  using enum TopUpStatus;
  const auto transfer = stored.find<wallets::Transfer>(top_up.transfer);
  const bool is_in_wallet = transfer && transfer->order.to == account_of(top_up.wallet) &&
                            transfer->order.amount == top_up.amount.minor_units;
  findings.expect(top_up.status == cancelled ||
                      is_in_wallet == (top_up.status == advanced || top_up.status == credited),
                  "top-up {} is not what its transfer says", top_up.id.number);
  const auto queued =
      stored.find<Listing>(listing(List::waiting_top_ups, top_up.tenant, top_up.id).id);
  findings.expect(queued.has_value() == (top_up.status == waiting),
                  "top-up {} has a status that its queue does not", top_up.id.number);
}

void verify_share(const tables::Reader& stored, const Share& share, tables::Findings& findings) {
  std::int64_t total = 0;
  for (std::uint32_t first = 0; first < share.lines; first += SharePage::max_lines) {
    const auto page = stored.find<SharePage>({share.id, first}).value_or(SharePage{});
    for (const SharePage::Line& line : page.lines) {
      const auto top_up = stored.find<TopUp>(line.top_up);
      total += top_up ? top_up->amount.minor_units : line.amount;
      const bool has_cleared = top_up && top_up->status != TopUpStatus::uncleared &&
                               top_up->status != TopUpStatus::advanced;
      findings.expect(!share.credit || has_cleared == (first < share.cleared),
                      "top-up {} has a status that its batch does not", line.top_up.number);
    }
  }
  findings.expect(total == share.amount.minor_units, "batch {} is not the sum of its lines",
                  share.batch.number);
}

}  // namespace

FlowTables::FlowTables(tables::Catalog& catalog, PaymentTables& pool)
    : payments(pool),
      wallets(pool.wallets),
      lists(pool.lists),
      top_ups(catalog),
      batches(catalog),
      shares(catalog),
      pages(catalog),
      references(catalog),
      withdrawals(catalog),
      live_tokens(catalog),
      guesses(catalog) {}

FlowTables::~FlowTables() = default;

std::string_view name_of(TopUpStatus status) {
  return base::name_among(
      {"none", "uncleared", "advanced", "waiting", "credited", "returned", "cancelled"}, status);
}

std::string_view name_of(FundingStatus status) {
  return base::name_among({"none", "recorded", "allocated", "cancelled"}, status);
}

void verify_flows(const tables::Reader& stored, tables::Findings& findings) {
  stored.all<TopUp>([&](const TopUp& top_up) { verify_top_up(stored, top_up, findings); });
  stored.all<Share>([&](const Share& share) { verify_share(stored, share, findings); });
  stored.all<Withdrawal>([&](const Withdrawal& withdrawal) {
    const auto transfer = stored.find<wallets::Transfer>(withdrawal.transfer);
    const bool is_live_token = transfer && transfer->status == wallets::TransferStatus::pending &&
                               withdrawal.expires != base::Instant{};
    findings.expect(transfer && (!is_live_token || stored.find<LiveToken>(withdrawal.code)),
                    "withdrawal {} lacks its transfer or its token", withdrawal.id.number);
  });
}

}  // namespace treasury
