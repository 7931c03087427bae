#pragma once

#include "treasury/flows/tables.hpp"

// Money from a retailer or an acquirer, on its way to a wallet. If a call fails, the caller must
// undo the step. An error names the field as the API does.
namespace treasury {

/// Null unless it is a customer's.
[[nodiscard]] const ledger::Account* customer_account(const wallets::Tables& tables,
                                                      wallets::WalletId wallet);

struct FundingReport {
  wallets::ChannelId channel;
  wallets::WalletId wallet;
  std::int64_t amount = 0;
  std::string reference;
};

struct ReportedTopUp {
  TopUpId id;
  bool is_new = false;
};

/// A card or QR payment that an acquirer has taken. The same report again changes nothing, and
/// another with its reference is a `conflict`.
[[nodiscard]] base::Result<ReportedTopUp> report_top_up(FlowTables& tables,
                                                        const FundingReport& report,
                                                        tables::Step& step);

/// The same for one that Holdfast itself has asked for, and that is now too late to refuse.
TopUpId record_top_up(FlowTables& tables, const FundingReport& report, tables::Step& step);

/// Adds it, and credits it at once if its channel has a receivable with room.
TopUpId open_top_up(FlowTables& tables, TopUp top_up, tables::Step& step);
/// Its money is in cleared_funds: it repays its advance, or is credited, or waits.
void clear_top_up(FlowTables& tables, TopUpId id, tables::Step& step);

/// Credits a waiting one to `wallet` or, with none, to its own.
[[nodiscard]] base::Result<> credit_top_up(FlowTables& tables, TopUpId id, wallets::WalletId wallet,
                                           tables::Step& step);
/// Pays a waiting one back from the pool.
[[nodiscard]] base::Result<> return_top_up(FlowTables& tables, TopUpId id,
                                           const hsm::Sealed& creditor, tables::Step& step);
/// It waits again, if the payment that was to give it back has failed.
void reopen_top_up(FlowTables& tables, TopUpId id, tables::Step& step);
/// For one that is in no batch, and that the acquirer will never settle. An advance is taken back.
[[nodiscard]] base::Result<> cancel_top_up(FlowTables& tables, TopUpId id, std::string_view cause,
                                           tables::Step& step);

}  // namespace treasury
