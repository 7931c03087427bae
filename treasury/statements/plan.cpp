#include "treasury/statements/plan.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "treasury/payments/bills.hpp"
#include "treasury/statements/overlap.hpp"

namespace treasury::statements {
namespace {

tl::unexpected<base::Error> misfit(std::string why,
                                   base::ErrorCode code = base::ErrorCode::invalid_value) {
  return base::fail(code, "", std::move(why));
}

/// A bank may write its own code or the currency beside the account, as in BCIMMZMX/12345 MZN.
std::optional<PoolAccount> pool_named(const tables::Reader& stored, const Statement& statement) {
  std::string_view account = statement.account;
  if (auto pool = find_pool(stored, account)) return pool;
  if (account.ends_with(statement.opening.currency))
    account.remove_suffix(statement.opening.currency.size());
  if (account.ends_with('/')) account.remove_suffix(1);
  if (auto pool = find_pool(stored, account)) return pool;
  return find_pool(stored, account.substr(account.find('/') + 1));
}

base::Result<std::optional<PoolKey>> pool_asked_for(const tables::Reader& stored,
                                                    const Placement& placement) {
  if (!placement.is_float) return placement.pool;
  const auto pool = placement.pool ? stored.find<PoolAccount>(*placement.pool) : std::nullopt;
  const auto kept = pool ? find_pool(stored, pool->float_account.iban) : std::nullopt;
  if (kept) return std::optional(kept->id);
  return base::fail(base::ErrorCode::invalid_value, "card_float",
                    "needs a tenant and a currency that have a card float");
}

base::Result<PoolKey> pool_for(const tables::Reader& stored, const Statement& statement,
                               const std::optional<PoolKey>& asked) {
  auto pool = pool_named(stored, statement);
  if (pool && asked && pool->id != *asked) {
    return misfit(pool->id.float_number != 0 && asked->float_number == 0
                      ? "its account is a card float's; give no tenant, or also --card-float"
                      : "its account is another pool's");
  }
  if (!pool && asked) pool = stored.find<PoolAccount>(*asked);
  if (!pool) {
    const std::string cause =
        asked ? "the tenant has no pool account in this currency;"
              : "it names the account of no pool; give the tenant and the currency, or";
    return misfit(cause + " set the pool with PUT /v1/tenants/{id}/pools");
  }
  const std::string& currency = statement.opening.currency;
  if (currency.empty() ? base::exponent(pool->id.currency) != 2
                       : currency != base::currency_code(pool->id.currency)) {
    return misfit("it must be in its pool's currency, " + base::currency_code(pool->id.currency));
  }
  return pool->id;
}

std::uint64_t hash_reference(const hsm::Keyring& keys, std::string_view reference) {
  if (reference.empty()) return 0;
  const hsm::Fingerprint print = keys.fingerprint("bank reference", reference);
  std::uint64_t hash = 0;
  for (const char byte : std::span(print.digest).first(8))
    hash = hash << 8U | static_cast<unsigned char>(byte);
  return hash;
}

References references_in(const hsm::Keyring& keys, const Entry& entry) {
  References found = find_references(entry.searched);
  for (const std::string& number : find_bill_references(entry.searched)) {
    found.bills.push_back(bill_token(keys, number));
  }
  return found;
}

std::vector<PlannedLine> lines_of(const hsm::Keyring& keys, const Statement& statement) {
  std::vector<PlannedLine> lines;
  for (const Entry& whole : statement.entries) {
    for (const Entry& entry : whole.parts.empty() ? std::span(&whole, 1) : std::span(whole.parts)) {
      lines.push_back({{entry.booked, entry.value, entry.amount, references_in(keys, entry),
                        hash_reference(keys, entry.bank_reference), statement.format, entry.nature,
                        entry.is_reversal},
                       &entry});
    }
  }
  return lines;
}

/// For a statement with no entries, the day after it.
base::Date first_day_of(const Statement& statement) {
  if (statement.entries.empty()) return statement.closing.date + std::chrono::days(1);
  return std::ranges::min_element(statement.entries, {}, &Entry::booked)->booked;
}

/// A pool's history as the file's earlier statements leave it.
class PoolPlan {
 public:
  PoolPlan(const tables::Reader& stored, const PoolKey& pool) : stored_(stored), pool_(pool) {
    const auto head = stored.find<PoolHead>(pool);
    has_begun_ = head.has_value();
    if (!head) return;
    history_.balance = head->balance;
    history_.first_day = head->first_day;
    history_.closing_day = head->closing_day;
    unread_ = head->last_line;
  }

  base::Result<Planned> add(const Statement& statement, const std::vector<PlannedLine>& lines,
                            bool accept_gap) {
    Planned planned{{.tenant = pool_.tenant,
                     .currency = pool_.currency,
                     .format = statement.format,
                     .number = base::printable(base::mask_pans_in(statement.number.substr(0, 70))),
                     .opening = statement.opening.amount,
                     .closing = statement.closing.amount,
                     .first_day = first_day_of(statement),
                     .closing_day = statement.closing.date,
                     .float_number = pool_.float_number}};
    const bool is_first = !std::exchange(has_begun_, true);
    const auto is_new = is_first ? begin(planned, lines.size()) : place(planned, lines, accept_gap);
    if (!is_new) return base::fail(is_new);
    for (std::size_t at = 0; at < lines.size(); ++at) {
      if ((*is_new)[at]) planned.lines.push_back(lines[at]);
    }
    planned.statement.known = static_cast<std::uint64_t>(std::ranges::count(*is_new, false));
    planned.statement.lines = planned.lines.size();
    planned.is_known =
        !is_first && planned.lines.empty() && statement.closing.date <= history_.closing_day;
    history_.closing_day = std::max(history_.closing_day, statement.closing.date);
    for (const PlannedLine& line : planned.lines) {
      if (line.facts.origin == Origin::entry || line.facts.origin == Origin::gap) {
        history_.add_newer(line.facts);
      } else {
        history_.balance += line.facts.amount;
      }
    }
    return planned;
  }

 private:
  static base::Result<> add_balance(Planned& planned, Origin origin, std::int64_t amount) {
    if (std::abs(amount) > base::max_amount) return misfit("its opening balance is too large");
    const base::Date day = std::min(planned.statement.first_day, planned.statement.closing_day);
    if (amount != 0)
      planned.lines.push_back({{.booked = day, .value = day, .amount = amount, .origin = origin}});
    return {};
  }

  base::Result<std::vector<bool>> begin(Planned& planned, std::size_t entries) {
    history_.first_day = planned.statement.first_day;
    const auto migration = stored_.find<ledger::SystemAccount>(
        {pool_.tenant, ledger::Role::migration, pool_.currency});
    const std::int64_t unfunded =
        migration ? -stored_.at<ledger::Account>(migration->account).posted : 0;
    const std::int64_t opening = planned.statement.opening;
    const std::int64_t funds = std::max<std::int64_t>(std::min(opening, unfunded), 0);
    return add_balance(planned, Origin::imported_funds, funds)
        .and_then([&] { return add_balance(planned, Origin::opening_balance, opening - funds); })
        .map([&] { return std::vector<bool>(entries, true); });
  }

  void read_back_to(base::Date day) {
    while (unread_) {
      const Line line = stored_.at<Line>(unread_);
      const Origin origin = line.facts.origin;
      if (line.latest_day < day || origin == Origin::imported_funds ||
          origin == Origin::opening_balance)
        break;
      history_.add_older(line.facts);
      unread_ = line.previous;
    }
  }

  base::Result<std::vector<bool>> place(Planned& planned, const std::vector<PlannedLine>& lines,
                                        bool accept_gap) {
    const PostedStatement& statement = planned.statement;
    std::vector<Facts> entries;
    base::Date earliest = statement.first_day;
    for (const PlannedLine& line : lines) {
      entries.push_back(line.facts);
      earliest = std::min(earliest, line.facts.value);
    }
    read_back_to(earliest);
    if (auto is_new = find_new_entries(history_, statement.opening, entries, statement.closing_day))
      return *std::move(is_new);
    const bool is_later = statement.first_day > history_.closing_day;
    if (is_later && accept_gap) {
      return add_balance(planned, Origin::gap, statement.opening - history_.balance).map([&] {
        return std::vector<bool>(lines.size(), true);
      });
    }
    return misfit(
        fmt::format("it opens with {}, and the pool's statements end on {} with {}; {}",
                    base::format_money({statement.opening, pool_.currency}),
                    base::format_date(history_.closing_day),
                    base::format_money({history_.balance, pool_.currency}),
                    is_later ? "import the statements between them first, or accept the gap"
                             : "its entries up to then are not those that were imported, or a "
                               "statement before it is missing"),
        base::ErrorCode::conflict);
  }

  const tables::Reader& stored_;
  PoolKey pool_;
  History history_;
  LineId unread_;
  bool has_begun_;
};

}  // namespace

base::Result<std::vector<Planned>> plan_import(const tables::Reader& stored,
                                               const hsm::Keyring& keys,
                                               std::span<const Statement> statements,
                                               const Placement& placement) {
  const auto asked = pool_asked_for(stored, placement);
  if (!asked) return base::fail(asked);
  std::map<std::tuple<base::TenantId, base::Currency, std::uint32_t>, PoolPlan> pools;
  std::vector<Planned> plan;
  for (const Statement& statement : statements) {
    auto planned =
        check_sum(statement)
            .and_then([&]() -> base::Result<PoolKey> {
              if (statement.closing.date - max_days_ahead > placement.today) {
                return misfit(
                    fmt::format("it closes on {}, which is in the future; check its dates",
                                base::format_date(statement.closing.date)));
              }
              if (placement.pool && statement.account != statements.front().account) {
                return misfit("the file has several accounts, so it cannot be given one pool");
              }
              return pool_for(stored, statement, *asked);
            })
            .and_then([&](const PoolKey& pool) {
              return pools
                  .try_emplace({pool.tenant, pool.currency, pool.float_number}, stored, pool)
                  .first->second.add(statement, lines_of(keys, statement), placement.accept_gap);
            });
    if (!planned) {
      return base::fail(planned.error().code, fmt::format("statement {}", plan.size() + 1),
                        planned.error().message + ". Nothing was posted");
    }
    plan.push_back(*std::move(planned));
  }
  return plan;
}

}  // namespace treasury::statements
