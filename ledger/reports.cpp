#include "ledger/reports.hpp"

#include <algorithm>
#include <map>

namespace ledger {

std::vector<StatementLine> statement(const tables::Reader& stored, const Account& account,
                                     PostingId from, std::size_t limit) {
  std::vector<StatementLine> lines;
  for (PostingId id = from ? from : account.last_posting; id && lines.size() < limit;) {
    const auto posting = id == from ? stored.find<Posting>(id) : stored.at<Posting>(id);
    if (!posting) break;
    const auto line = std::ranges::find(posting->lines, account.id, &Line::account);
    if (line == posting->lines.end()) break;
    lines.push_back({*posting, *line});
    id = line->previous;
  }
  return lines;
}

bool TrialBalance::balances() const {
  return std::ranges::all_of(totals, [](const auto& total) { return total.debit == total.credit; });
}

base::Result<TrialBalance> trial_balance(const tables::Reader& stored,
                                         std::optional<base::TenantId> tenant) {
  return trial_balance(stored, tenant, [](Account account) { return account; });
}

base::Result<TrialBalance> trial_balance(const tables::Reader& stored,
                                         std::optional<base::TenantId> tenant,
                                         base::FunctionRef<Account(Account)> adjust) {
  std::map<std::tuple<base::Currency, base::TenantId, Role>, TrialBalanceLine> lines;
  bool fits = true;
  const auto add = [&](std::int64_t& sum, std::int64_t amount) {
    fits = !__builtin_add_overflow(sum, amount, &sum) && fits;
  };
  stored.all<Account>([&](const Account& today) {
    if (tenant && today.tenant != *tenant) return;
    const Account account = adjust(today);
    TrialBalanceLine& line = lines[{account.currency, account.tenant, account.role}];
    line.group = {account.tenant, account.role, account.currency};
    ++line.accounts;
    add(account.posted < 0 ? line.debit : line.credit, std::abs(account.posted));
    add(line.held, account.held);
  });

  TrialBalance report;
  for (const auto& [key, line] : lines) {
    report.lines.push_back(line);
    if (report.totals.empty() || report.totals.back().currency != line.group.currency) {
      report.totals.push_back({line.group.currency});
    }
    add(report.totals.back().debit, line.debit);
    add(report.totals.back().credit, line.credit);
  }
  if (!fits) return base::fail(base::ErrorCode::limit_exceeded, "", "a total is too large to show");
  return report;
}

}  // namespace ledger
