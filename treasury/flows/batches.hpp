#pragma once

#include "base/csv_error.hpp"
#include "treasury/flows/tables.hpp"

// Batches of top-ups, from their recording to their clearing. If a call fails, the caller must undo
// the step. An error names the field as the API does.
namespace treasury {

inline constexpr std::size_t max_funding_lines = 10'000;
inline constexpr std::size_t max_funding_shares = 200;

/// A retailer's has a wallet and an amount. An acquirer's has the reference that it reported, and
/// may repeat the amount.
struct FundingLine {
  std::string place;  ///< For an error.
  wallets::WalletId wallet;
  std::int64_t amount = 0;
  std::string reference;
};

struct NewFundingBatch {
  wallets::Flow flow{};
  base::Currency currency{};
  std::string reference;
  std::int64_t total = 0;      ///< If set, the lines must add up to it.
  wallets::ChannelId channel;  ///< For an acquirer under a tenant's licence.
  std::string channel_name;    ///< For a retailer, if a tenant has several channels.
  std::vector<FundingLine> lines;
};

/// A retailer's file has the columns `wallet` and `amount`; an acquirer's `reference` and perhaps
/// `amount`. It gives the first hundred faults.
[[nodiscard]] base::Result<std::vector<FundingLine>, std::vector<base::CsvError>>
read_funding_lines(std::string_view csv, wallets::Flow flow, base::Currency currency);

/// Divides it into shares. One under a tenant's licence is allocated at once.
[[nodiscard]] base::Result<FundingBatchId> record_batch(FlowTables& tables,
                                                        const NewFundingBatch& batch,
                                                        tables::Step& step);
/// Makes each share an expected credit to its tenant's cleared_funds.
[[nodiscard]] base::Result<> allocate_batch(FlowTables& tables, FundingBatchId id,
                                            tables::Step& step);
/// For one that is not allocated. Its reference and its top-ups can be used again.
[[nodiscard]] base::Result<> cancel_batch(FlowTables& tables, FundingBatchId id,
                                          tables::Step& step);

/// Opens or clears its next page, if one is due.
void advance_share(FlowTables& tables, ShareId id, tables::Step& step);

}  // namespace treasury
