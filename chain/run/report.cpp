#include "chain/run/report.hpp"

#include <thread>

#include "chain/evm/abi.hpp"
#include "chain/run/balances.hpp"
#include "ledger/rows.hpp"

namespace chain {
namespace {

/// All that one snapshot says.
struct Books {
  Chain chain;
  Watch watch;
  std::map<ledger::Role, std::int64_t> debits;  ///< Of all tenants.
  std::vector<Report::Line> addresses;
  std::vector<Report::Line> strays;
  std::vector<Report::Debt> debts;
};

std::vector<Report::Debt> debts_on(const tables::Reader& stored, ChainId chain) {
  std::map<base::Currency, Report::Debt> by_currency;
  stored.all<Purse>([&](const Purse& purse) {
    if (purse.debt() == 0 || !purse.source || stored.at<Source>(purse.source).chain != chain)
      return;
    const base::Currency currency = stored.at<ledger::Account>(purse.id.subject).currency;
    Report::Debt& sum = by_currency[currency];
    sum = {{sum.amount.minor_units + purse.debt(), currency}, sum.wallets + 1};
  });
  std::vector<Report::Debt> debts;
  debts.reserve(by_currency.size());
  for (const auto& [currency, debt] : by_currency) debts.push_back(debt);
  return debts;
}

Books read_books(const tables::Reader& stored, ChainId chain) {
  Books books{stored.at<Chain>(chain), stored.at<Watch>({chain})};
  if (books.watch.is_booking()) return books;
  stored.all<ledger::SystemAccount>([&](const ledger::SystemAccount& row) {
    if (row.id.currency != token_of(chain) && row.id.currency != gas_of(chain)) return;
    books.debits[row.id.role] -= stored.at<ledger::Account>(row.account).posted;
  });
  stored.all<Source>([&](const Source& source) {
    const bool is_vault = source.strategy == Strategy::prepaid;
    const bool has_left = source.has_exited && !is_vault;
    if (source.chain != chain || !source.is_open) return;
    const Address address = stored.at<SourceProfile>({source.id}).address;
    if (source.strategy != Strategy::escrow && !has_left)
      books.addresses.push_back({is_vault ? "vault" : "safe", address, source.balance});
    if (source.stray_collected != 0)
      books.strays.push_back({"stray_collected", address, 0, source.stray_collected});
    if (source.stray_refunded != 0)
      books.strays.push_back({"stray_refunded", address, 0, source.stray_refunded});
  });
  books.debts = debts_on(stored, chain);
  return books;
}

/// While a block is half booked, the books match no block.
base::Result<Books> settled_books(store::Store& store, ChainId chain) {
  for (int tries = 0; tries < 400; ++tries) {
    auto books =
        read_from(store, [&](const tables::Reader& stored) { return read_books(stored, chain); });
    if (!books || !books->watch.is_booking()) return books;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return base::fail(base::ErrorCode::unavailable, "", "final blocks are being booked; ask again");
}

base::Result<std::int64_t> total_held(rpc::Client& client, const Books& books) {
  const rpc::Call call{books.chain.contracts.escrow, abi::call("totalHeld()")};
  const auto output = client.call({&call, 1}, books.watch.final.hash);
  if (!output) return base::fail(output);
  if (const auto word = abi::word_at(output->front().value_or(""), 0)) return amount_of(*word);
  return base::fail(base::ErrorCode::unavailable, "", "the deployment is not in a final block yet");
}

}  // namespace

base::Result<Report> make_report(store::Store& store, ChainId chain, rpc::Client& client) {
  auto books = settled_books(store, chain);
  if (!books) return base::fail(books);
  if (!books->chain.is_deployed())
    return base::fail(base::ErrorCode::conflict, "", "the chain has no contracts yet");
  const Contracts& contracts = books->chain.contracts;
  const auto held = total_held(client, *books);
  if (!held) return base::fail(held);
  std::vector<Address> accounts{contracts.escrow, contracts.refunds};
  for (const Report::Line& line : books->addresses) accounts.push_back(line.address);
  const auto tokens = token_balances(client, books->chain.token, accounts, books->watch.final.hash);
  if (!tokens) return base::fail(tokens);

  std::int64_t in_vaults = 0;
  auto next = tokens->begin() + 2;
  for (Report::Line& line : books->addresses) {
    line.chain = *next++;
    line.agrees = line.chain == line.ledger;
    if (line.subject == "vault") in_vaults = std::min(in_vaults + line.chain, base::max_amount);
  }
  std::ranges::stable_sort(books->addresses, {}, &Report::Line::agrees);
  const std::int64_t escrow = books->debits[ledger::Role::escrow];
  const std::int64_t vaults = books->debits[ledger::Role::vaults];
  Report report{
      .block = books->watch.final,
      .lines = {{"escrow", contracts.escrow, escrow, *held, *held == escrow},
                {"escrow_balance", contracts.escrow, escrow, (*tokens)[0], (*tokens)[0] >= escrow},
                {"vaults", contracts.vaults, vaults, in_vaults, in_vaults == vaults}},
      .debts = std::move(books->debts),
      .refund_fund = (*tokens)[1],
      .gas_spent_gwei = books->debits[ledger::Role::gas_costs]};
  if (books->watch.strays != 0) {
    report.lines.push_back({"strays", contracts.issuer, 0, books->watch.stray_amount});
  }
  report.lines.insert(report.lines.end(), books->strays.begin(), books->strays.end());
  report.lines.insert(report.lines.end(), books->addresses.begin(), books->addresses.end());
  report.agrees = std::ranges::all_of(report.lines, &Report::Line::agrees);
  report.lines_left_out = report.lines.size() - std::min(report.lines.size(), Report::max_lines);
  report.lines.resize(report.lines.size() - report.lines_left_out);
  return report;
}

}  // namespace chain
