#include "treasury/payments/payments.hpp"
#include "wallets/iban.hpp"
#include "wallets/wallets.hpp"

namespace treasury {
namespace {

std::optional<PoolByAccount::Name> pool_name(std::string_view account) {
  const std::string name = wallets::parse_iban(account).value_or(wallets::compact_account(account));
  if (name.empty() || name.size() > PoolByAccount::Name::capacity) return std::nullopt;
  return PoolByAccount::Name(name);
}

std::vector<PoolByAccount::Name> pool_names(const PoolAccount& pool) {
  std::vector<PoolByAccount::Name> names;
  for (const std::string* account : {&pool.account.iban, &pool.statement_account}) {
    if (const auto name = pool_name(*account)) names.push_back(*name);
  }
  return names;
}

base::Result<> check_pool(const PaymentTables& tables, const PoolAccount& pool) {
  using base::ErrorCode;
  for (const auto& [field, name] :
       {std::pair{"statement_account", &pool.statement_account},
        {"card_float.statement_account", &pool.float_statement_account}}) {
    if (name->empty() || pool_name(*name)) continue;
    return base::fail(ErrorCode::invalid_value, field,
                      fmt::format("must have 1 to {} characters", PoolByAccount::Name::capacity));
  }
  if (pool.float_target > 0 && pool.float_account.iban.empty()) {
    return base::fail(ErrorCode::required, "card_float.account", "is needed to keep a float");
  }
  if (!pool.account.iban.empty() && pool.float_account.iban == pool.account.iban) {
    return base::fail(ErrorCode::invalid_value, "card_float.account", "it is the pool itself");
  }
  for (const auto& [field, account] : {std::pair{"account.iban", &pool.account.iban},
                                       {"statement_account", &pool.statement_account}}) {
    const PoolAccount* other = find_pool(tables, *account);
    if (other != nullptr && other->id != pool.id && other->id.float_number == 0) {
      return base::fail(ErrorCode::conflict, field, "another pool has this account");
    }
  }
  return {};
}

/// A pool may take a name from a float, and never the other way.
void store_pool(PaymentTables& tables, const PoolAccount& pool, tables::Step& step) {
  if (const PoolAccount* old = tables.pools.find(pool.id)) {
    for (const auto& name : pool_names(*old)) {
      const PoolByAccount* named = tables.pools_by_account.find(name);
      if (named != nullptr && named->pool == pool.id) step.erase(tables.pools_by_account, name);
    }
  }
  for (const auto& name : pool_names(pool)) {
    if (pool.id.float_number != 0 && tables.pools_by_account.find(name) != nullptr) continue;
    step.put(tables.pools_by_account, PoolByAccount{name, pool.id});
  }
  step.put(tables.pools, pool);
}

/// Tenants that name the same account share its row.
PoolAccount float_of(const PaymentTables& tables, const PoolAccount& pool) {
  PoolAccount own{{{}, pool.id.currency, 1}, pool.float_account, pool.float_statement_account};
  for (; const PoolAccount* other = tables.pools.find(own.id); ++own.id.float_number) {
    if (other->account.iban != own.account.iban) continue;
    if (own.statement_account.empty()) own.statement_account = other->statement_account;
    break;
  }
  return own;
}

}  // namespace

base::Result<> put_pool(PaymentTables& tables, const PoolAccount& pool, tables::Step& step) {
  if (auto valid = check_pool(tables, pool); !valid) return valid;
  store_pool(tables, pool, step);
  if (!pool.float_account.iban.empty()) store_pool(tables, float_of(tables, pool), step);
  return {};
}

const PoolAccount* find_pool(const PaymentTables& tables, base::TenantId tenant,
                             base::Currency currency) {
  return tables.pools.find({tenant, currency});
}

const PoolAccount* find_pool(const PaymentTables& tables, std::string_view account) {
  const auto name = pool_name(account);
  const PoolByAccount* found = name ? tables.pools_by_account.find(*name) : nullptr;
  return found != nullptr ? tables.pools.find(found->pool) : nullptr;
}

std::optional<PoolAccount> find_pool(const tables::Reader& stored, std::string_view account) {
  const auto name = pool_name(account);
  const auto found = name ? stored.find<PoolByAccount>(*name) : std::nullopt;
  return found ? stored.find<PoolAccount>(found->pool) : std::nullopt;
}

}  // namespace treasury
