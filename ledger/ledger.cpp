#include "ledger/ledger.hpp"

#include <algorithm>

namespace ledger {
namespace {

using base::ErrorCode;

AccountId open(Tables& tables, Account account, tables::Step& step) {
  account.id = step.next_id(tables.accounts);
  step.put(tables.accounts, account);
  return account.id;
}

base::Result<std::int64_t> add(std::int64_t balance, std::int64_t amount) {
  const auto sum = base::checked_add(balance, amount);
  if (sum && *sum >= -max_balance && *sum <= max_balance) return *sum;
  return base::fail(ErrorCode::limit_exceeded, "amount", "a balance would pass its limit");
}

base::Result<> check_funds(const Account& after, Overdraft overdraft) {
  if (after.available() >= 0 || after.may_go_negative || overdraft == Overdraft::allow) return {};
  return base::fail(ErrorCode::insufficient_funds, "amount", "the available balance is too low");
}

base::Result<> net_into_lines(std::span<const Movement> movements, Posting& posting) {
  for (const Movement& movement : movements) {
    auto line = std::ranges::find(posting.lines, movement.account, &Line::account);
    if (line == posting.lines.end()) line = posting.lines.insert(line, {movement.account});
    const auto amount = add(line->amount, movement.amount);
    if (!amount) return base::fail(amount);
    line->amount = *amount;
  }
  return {};
}

bool balances(const Tables& tables, const Posting& posting) {
  return std::ranges::all_of(posting.lines, [&](const Line& line) {
    const base::Currency currency = tables.accounts.at(line.account).currency;
    __extension__ __int128 sum = 0;
    for (const Line& other : posting.lines) {
      if (tables.accounts.at(other.account).currency == currency) sum += other.amount;
    }
    return sum == 0;
  });
}

}  // namespace

AccountId open_wallet_account(Tables& tables, const SystemAccountKey& kind, tables::Step& step) {
  return open(tables,
              {.tenant = kind.tenant,
               .currency = kind.currency,
               .role = kind.role,
               .may_go_negative = kind.role == Role::receivable},
              step);
}

AccountId system_account(Tables& tables, const SystemAccountKey& key, tables::Step& step) {
  if (const SystemAccount* known = tables.system_accounts.find(key)) return known->account;
  const AccountId account = open(
      tables,
      {.tenant = key.tenant, .currency = key.currency, .role = key.role, .may_go_negative = true},
      step);
  step.put(tables.system_accounts, SystemAccount{key, account});
  return account;
}

base::Date business_date(const BusinessCalendar& calendar, base::Instant at) {
  std::chrono::seconds shift{};
  for (const BusinessCalendar::Period& period : calendar.periods) {
    if (period.since > at) break;
    shift = std::chrono::seconds(period.shift_seconds);
  }
  return std::max(std::chrono::floor<std::chrono::days>(at + shift), calendar.first_open);
}

base::Date business_date(const Tables& tables, base::TenantId tenant, base::Instant at) {
  const BusinessCalendar* calendar = tables.calendars.find(tenant);
  return calendar != nullptr ? business_date(*calendar, at) : business_date(BusinessCalendar{}, at);
}

base::Result<PostingId> post(Tables& tables, const Entry& entry, tables::Step& step) {
  Posting posting{.id = step.next_id(tables.postings),
                  .at = step.now(),
                  .purpose = entry.purpose,
                  .cause = entry.cause};
  if (const auto netted = net_into_lines(entry.movements, posting); !netted) {
    return base::fail(netted);
  }
  base::invariant(balances(tables, posting), "a posting does not balance");

  boost::container::small_vector<Account, 2> accounts;
  for (Line& line : posting.lines) {
    Account& account = accounts.emplace_back(tables.accounts.at(line.account));
    const auto balance = add(account.posted, line.amount);
    if (!balance) return base::fail(balance);
    line.balance = account.posted = *balance;
    line.previous = std::exchange(account.last_posting, posting.id);
    if (line.amount >= 0) continue;
    if (const auto funds = check_funds(account, entry.overdraft); !funds) return base::fail(funds);
  }
  const base::TenantId tenant = accounts.empty() ? base::TenantId{} : accounts.front().tenant;
  posting.business_date = business_date(tables, tenant, posting.at);
  for (const Account& account : accounts) step.put(tables.accounts, account);
  step.put(tables.postings, posting);
  return posting.id;
}

base::Result<> change_hold(Tables& tables, AccountId account, std::int64_t amount,
                           Overdraft overdraft, tables::Step& step) {
  Account changed = tables.accounts.at(account);
  const auto held = add(changed.held, amount);
  if (!held) return base::fail(held);
  base::invariant(*held >= 0, "more was released than was held");
  changed.held = *held;
  if (amount > 0) {
    if (auto funds = check_funds(changed, overdraft); !funds) return funds;
  }
  step.put(tables.accounts, changed);
  return {};
}

}  // namespace ledger
