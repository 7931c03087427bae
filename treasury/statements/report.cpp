#include "treasury/statements/report.hpp"

#include <unordered_map>

namespace treasury::statements {
namespace {

/// The balance at that time of each account that has moved since.
std::unordered_map<std::uint64_t, std::int64_t> balances_at(const tables::Reader& stored,
                                                            base::Instant at) {
  std::unordered_map<std::uint64_t, std::int64_t> balances;
  stored.each<ledger::Posting>(std::nullopt, tables::Order::descending,
                               [&](const ledger::Posting& posting) {
                                 if (posting.at <= at) return false;
                                 for (const ledger::Line& line : posting.lines)
                                   balances[line.account.number] = line.balance - line.amount;
                                 return true;
                               });
  return balances;
}

/// From the statements' lines, and not from the pool's account, so that the two check each other.
void read_bank(const tables::Reader& stored, base::Instant at, Reconciliation& report) {
  const auto head = stored.find<PoolHead>(report.pool);
  if (!head) return;
  for (LineId id = head->last_line; id;) {
    const Line line = stored.at<Line>(id);
    id = line.created <= at ? LineId{} : line.previous;
    if (line.created <= at) report.bank_balance = line.balance;
  }
  stored.each<PostedStatement>(head->statement, tables::Order::descending,
                               [&](const PostedStatement& it) {
                                 if (it.created <= at && it.pool() == report.pool)
                                   report.statement = it;
                                 return !report.statement;
                               });
}

/// No bank has USDC or gas, and a chain has a report of its own.
bool is_on_chain(base::Currency currency) {
  return static_cast<std::uint16_t>(currency) > base::first_token_number;
}

std::int64_t& sum_for(const tables::Reader& stored, const ledger::Account& account,
                      const std::map<wallets::WalletTypeId, wallets::WalletKind>& kinds,
                      Reconciliation& report) {
  if (account.role != ledger::Role::wallet) return report.differences[account.role];
  if (kinds.empty()) return report.untyped_wallets;
  const auto kind = kinds.find(stored.at<wallets::Wallet>({account.id.number}).type);
  if (kind == kinds.end()) return report.untyped_wallets;
  return kind->second == wallets::WalletKind::card ? report.card_wallets : report.digital_wallets;
}

}  // namespace

std::int64_t Reconciliation::unexplained() const {
  std::int64_t rest = bank_balance - wallets();
  for (const auto& [role, amount] : differences) rest -= amount;
  return rest;
}

std::string_view difference_name(ledger::Role role) {
  using enum ledger::Role;
  switch (role) {
    case migration: return "imported_balances_not_funded";
    case card_settlement: return "card_spend_not_cleared";
    case network_payable: return "owed_to_card_network";
    case interchange: return "unshared_interchange";
    case disputes: return "open_disputes";
    case sponsor_payable: return "owed_to_bin_sponsor";
    case destination: return "unsettled_withdrawals";
    case receivable: return "credited_before_clearing";
    case cleared_funds: return "cleared_not_credited";
    case commission: return "unpaid_commission";
    case stamp_tax: return "unpaid_stamp_tax";
    case bank_commission: return "unpaid_partner_bank_commission";
    case bank_stamp_tax: return "unpaid_partner_bank_stamp_tax";
    case fiduciary: return "partner_bank_position";
    case bank_fees_receivable: return "fees_held_by_partner_bank";
    case third_party_payable: return "owed_to_third_parties";
    case offramp: return "owed_by_offramp";
    case tenant_payable: return "owed_to_tenant";
    case takings: return "owed_to_merchants";
    case institutions: return "position_with_institutions";
    case other_pools: return "position_with_other_pools";
    default: return name_of(role);
  }
}

base::Result<std::vector<Reconciliation>> reconcile(const tables::Reader& stored,
                                                    base::TenantId tenant, base::Instant at) {
  const auto earlier = balances_at(stored, at);
  std::map<wallets::WalletTypeId, wallets::WalletKind> kinds;
  stored.all<wallets::WalletType>(
      [&](const wallets::WalletType& type) { kinds[type.id] = type.kind; });
  std::map<std::pair<base::TenantId, base::Currency>, Reconciliation> pools;
  stored.all<PoolAccount>([&](const PoolAccount& pool) {
    if (pool.id.float_number != 0) return;
    if (!tenant || pool.id.tenant == tenant) pools.try_emplace({pool.id.tenant, pool.id.currency});
  });
  std::optional<std::int64_t> turnover = 0;  // While it fits, so does every sum.
  stored.all<ledger::Account>([&](const ledger::Account& account) {
    if ((tenant && account.tenant != tenant) || is_allowance(account.role)) return;
    if (is_on_chain(account.currency)) return;
    Reconciliation& report = pools[{account.tenant, account.currency}];
    const auto moved = earlier.find(account.id.number);
    const std::int64_t balance = moved != earlier.end() ? moved->second : account.posted;
    if (turnover) turnover = base::checked_add(*turnover, std::abs(balance));
    if (turnover && balance != 0 && account.role != ledger::Role::pool)
      sum_for(stored, account, kinds, report) += balance;
  });
  if (!turnover)
    return base::fail(base::ErrorCode::limit_exceeded, "", "a total is too large to show");
  std::vector<Reconciliation> reports;
  for (auto& [key, report] : pools) {
    report.pool = {key.first, key.second};
    std::erase_if(report.differences, [](const auto& each) { return each.second == 0; });
    read_bank(stored, at, report);
    reports.push_back(std::move(report));
  }
  return reports;
}

std::vector<FloatReport> reconcile_floats(const tables::Reader& stored,
                                          std::span<const Reconciliation> pools, base::Instant at) {
  std::vector<FloatReport> floats;
  stored.all<PoolAccount>([&](const PoolAccount& account) {
    if (account.id.float_number == 0) return;
    if (floats.empty() || floats.back().currency != account.id.currency) {
      floats.push_back({account.id.currency});
    }
    Reconciliation bank{account.id};
    read_bank(stored, at, bank);
    floats.back().bank_balance += bank.bank_balance;
  });
  for (FloatReport& report : floats) {
    for (const Reconciliation& pool : pools) {
      const auto kept = pool.differences.find(ledger::Role::card_float);
      if (pool.pool.currency == report.currency && kept != pool.differences.end()) {
        report.books -= kept->second;
      }
    }
  }
  return floats;
}

}  // namespace treasury::statements
