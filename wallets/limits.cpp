#include "wallets/limits.hpp"

#include "base/log.hpp"
#include "wallets/tables.hpp"

namespace wallets {
namespace {

const Limits* limits_of(Tables& tables, const Wallet& wallet, tables::Step& step) {
  if (!wallet.type) return nullptr;
  return tables.wallet_types.at(wallet.type)
      .limits_at(wallet.customer ? step.at(tables.customers, wallet.customer).level : 0);
}

std::chrono::year year_of(base::Date day) { return std::chrono::year_month_day(day).year(); }

Usage usage_on(Tables& tables, const Wallet& wallet, base::Currency currency, base::Date today,
               tables::Step& step) {
  const Usage::Key key{wallet.customer, wallet.customer ? WalletId{} : wallet.id, currency};
  const Usage* stored = step.find(tables.usage, key);
  if (stored == nullptr) return {key, today};
  return {key, today, stored->day == today ? stored->in_day : 0,
          year_of(stored->day) == year_of(today) ? stored->in_year : 0};
}

bool counts_in_year(Flow flow) {
  return flow == Flow::transfer || flow == Flow::card_load || flow == Flow::bank_payout ||
         flow == Flow::instant_payout || flow == Flow::to_partner_bank ||
         flow == Flow::merchant_payment;
}

base::Result<> check_limit(std::string_view which, std::int64_t total, base::Money limit) {
  if (limit.minor_units == 0 || total <= limit.minor_units) return {};
  return base::fail(base::ErrorCode::limit_exceeded, "amount",
                    fmt::format("it would pass the {} limit of {}", which, format_money(limit)));
}

}  // namespace

base::Result<std::optional<Usage>> usage_after(Tables& tables, const Wallet& wallet, Flow flow,
                                               base::Money amount, tables::Step& step) {
  const Limits* limits = limits_of(tables, wallet, step);
  if (limits == nullptr) return std::nullopt;
  const auto [units, currency] = amount;
  Usage usage =
      usage_on(tables, wallet, currency, tenant_date(tables, wallet.tenant, step.now()), step);
  const auto add = [](std::int64_t total, std::int64_t more) {
    return base::checked_add(total, more).value_or(total);
  };
  usage.in_day = add(usage.in_day, units);
  if (counts_in_year(flow)) usage.in_year = add(usage.in_year, units);
  for (const auto& within :
       {check_limit("per-transaction", units, {limits->per_transaction, currency}),
        check_limit("daily", usage.in_day, {limits->daily, currency}),
        check_limit("yearly", counts_in_year(flow) ? usage.in_year : 0,
                    {limits->yearly, currency})}) {
    if (!within) return base::fail(within);
  }
  return usage;
}

void restore_limits(Tables& tables, const Wallet& wallet, Flow flow, base::Money amount,
                    base::Instant counted, tables::Step& step) {
  const base::Date then = tenant_date(tables, wallet.tenant, counted);
  const base::Date today = tenant_date(tables, wallet.tenant, step.now());
  if (year_of(then) != year_of(today)) return;
  Usage usage = usage_on(tables, wallet, amount.currency, today, step);
  const auto less = [&](std::int64_t total) {
    return std::max<std::int64_t>(total - amount.minor_units, 0);
  };
  if (then == today) usage.in_day = less(usage.in_day);
  if (counts_in_year(flow)) usage.in_year = less(usage.in_year);
  step.put(tables.usage, usage);
}

base::Result<> check_room(Tables& tables, const Wallet& wallet, std::int64_t amount,
                          tables::Step& step) {
  const Limits* limits = limits_of(tables, wallet, step);
  if (limits == nullptr || limits->balance == 0) return {};
  const ledger::Account& own = tables.ledger.accounts.at(account_of(wallet.id));
  const std::span<const WalletId> all =
      wallet.customer ? step.at(tables.customers, wallet.customer).typed_wallets
                      : std::span<const WalletId>(&wallet.id, 1);
  std::int64_t total = amount;
  for (const WalletId id : all) {
    const ledger::Account& account = tables.ledger.accounts.at(account_of(id));
    if (account.currency != own.currency) continue;
    total = base::checked_add(total, account.posted).value_or(total);
  }
  return check_limit("receiver's balance", total, {limits->balance, own.currency});
}

bool is_high_value(Tables& tables, const Wallet& wallet, std::int64_t amount, tables::Step& step) {
  const Limits* limits = limits_of(tables, wallet, step);
  return limits != nullptr && limits->high_value != 0 && amount >= limits->high_value;
}

bool is_near_a_limit(Tables& tables, const Wallet& wallet, tables::Step& step) {
  const Limits* limits = limits_of(tables, wallet, step);
  if (limits == nullptr) return false;
  const ledger::Account& account = tables.ledger.accounts.at(account_of(wallet.id));
  const Usage usage = usage_on(tables, wallet, account.currency,
                               tenant_date(tables, wallet.tenant, step.now()), step);
  const auto nears = [](std::int64_t used, std::int64_t limit) {
    return limit != 0 && used >= limit - limit / 5;
  };
  return nears(account.posted, limits->balance) || nears(usage.in_day, limits->daily) ||
         nears(usage.in_year, limits->yearly);
}

base::Date tenant_date(Tables& tables, base::TenantId tenant, base::Instant instant) {
  const std::string& name = tables.tenants.at(tenant).time_zone;
  if (const auto known = tables.zones.find(name); known != tables.zones.end()) {
    return known->second.date_at(instant);
  }
  throw tables::Miss{[&tables, name](const tables::Reader& /*stored*/) {
    const auto zone = base::find_zone(name);
    if (!zone) base::log::error("this system has no time zone {}, so UTC is used for it", name);
    return tables::Miss::Install([&tables, name, zone](tables::Turn /*turn*/) {
      tables.zones.try_emplace(name, zone.value_or(base::Zone{}));
    });
  }};
}

}  // namespace wallets
