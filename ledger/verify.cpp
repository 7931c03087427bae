#include "ledger/verify.hpp"

#include <map>

namespace ledger {
namespace {

__extension__ using Wide = __int128;

struct Replayed {
  base::Currency currency{};
  std::int64_t balance = 0;
  PostingId last_posting;
};
using Accounts = std::unordered_map<AccountId, Replayed, tables::KeyHash>;

void replay(const Posting& posting, Accounts& accounts, tables::Findings& findings) {
  std::map<base::Currency, Wide> sums;
  for (const Line& line : posting.lines) {
    const auto found = accounts.find(line.account);
    findings.expect(found != accounts.end(), "posting {} names account {}, which does not exist",
                    posting.id.number, line.account.number);
    if (found == accounts.end()) continue;
    Replayed& account = found->second;
    findings.expect(Wide{account.balance} + line.amount == line.balance &&
                        account.last_posting == line.previous,
                    "posting {} does not carry on from the last line of account {}",
                    posting.id.number, line.account.number);
    account.balance = line.balance;
    account.last_posting = posting.id;
    sums[account.currency] += line.amount;
  }
  for (const auto& [currency, sum] : sums) {
    findings.expect(sum == 0, "posting {} does not balance in {}", posting.id.number,
                    base::currency_code(currency));
  }
}

}  // namespace

void verify(const tables::Reader& stored, const ClaimedHolds& holds, tables::Findings& findings) {
  Accounts accounts;
  stored.all<Account>([&](const Account& account) { accounts[account.id] = {account.currency}; });
  stored.all<Posting>([&](const Posting& posting) { replay(posting, accounts, findings); });

  stored.all<Account>([&](const Account& account) {
    const Replayed& lines = accounts[account.id];
    findings.expect(account.posted == lines.balance && account.last_posting == lines.last_posting,
                    "account {} has a balance of {}, but its lines add up to {}", account.id.number,
                    account.posted, lines.balance);
    const auto claim = holds.find(account.id);
    const std::int64_t claimed = claim == holds.end() ? 0 : claim->second;
    findings.expect(account.held == claimed, "account {} holds {}, but its open holds add up to {}",
                    account.id.number, account.held, claimed);
  });
  for (const auto& [account, claimed] : holds) {
    findings.expect(accounts.contains(account), "a hold names account {}, which does not exist",
                    account.number);
  }
}

}  // namespace ledger
