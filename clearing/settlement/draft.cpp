#include "clearing/settlement/draft.hpp"

#include "ledger/ledger.hpp"

namespace clearing::settlement {
namespace {

using ledger::Role;

Settlement settlement_of(const Tables& tables, const Cycle& cycle, const tables::Step& step) {
  if (const SettlementsOfDay* day = tables.days.find({cycle.date})) {
    for (const SettlementId id : day->settlements) {
      if (tables.settlements.at(id).cycle == cycle) return tables.settlements.at(id);
    }
  }
  return {step.next_id(tables.settlements), cycle};
}

struct Part {
  base::TenantId tenant;
  std::int64_t covered = 0;
  std::int64_t cost = 0;
};

/// Gives what rounding has left over to the largest part. False as `add_to`.
bool make_add_up_to(std::int64_t total, std::vector<Part>& parts, std::int64_t Part::* amount) {
  for (const Part& part : parts) {
    if (!add_to(total, -(part.*amount))) return false;
  }
  const auto size = [](const Part& part) { return std::abs(part.covered); };
  return add_to(*std::ranges::max_element(parts, {}, size).*amount, total);
}

}  // namespace

Draft::Draft(Tables& tables, const Cycle& cycle, tables::Step& step)
    : settlement(settlement_of(tables, cycle, step)), tables_(tables), step_(step) {}

Draft::Touched& Draft::touch(base::TenantId tenant) {
  const auto [place, is_first] = touched_.try_emplace(tenant);
  if (!is_first) return place->second;
  const Share* stored = tables_.shares.find({settlement.id, tenant});
  place->second.share = stored != nullptr ? *stored : Share{{settlement.id, tenant}};
  if (stored == nullptr) {
    settlement.tenants.insert(std::ranges::lower_bound(settlement.tenants, tenant), tenant);
  }
  return place->second;
}

void Draft::touch_all() {
  for (const base::TenantId tenant : settlement.tenants) touch(tenant);
}

Share& Draft::share(base::TenantId tenant) { return touch(tenant).share; }

void Draft::move(base::TenantId tenant, const Leg& leg) { check(add_leg(touch(tenant).legs, leg)); }

void Draft::set_rate(const Rate& rate) {
  std::erase_if(settlement.rates, [&](const Rate& old) { return old.currency == rate.currency; });
  settlement.rates.push_back(rate);
  touch_all();
}

void Draft::draw(std::int64_t covered, base::Money cost) {
  draw_shares(covered, cost.minor_units,
              {cost.currency, std::abs(cost.minor_units), std::abs(covered)});
  check(add_to(settlement.paid, covered));
}

void Draft::square() {
  if (settlement.outstanding() != 0 || settlement.tenants.empty() ||
      settlement.tenants.size() > Settlement::max_shares) {
    return;
  }
  if (const auto rate = rate_between_shares()) draw_shares(0, 0, *rate);
}

/// The last payment's. No payment comes for a net of zero, so that takes the day's rate, once the
/// network has agreed.
std::optional<Rate> Draft::rate_between_shares() {
  if (!settlement.payments.empty()) {
    const Payment& last = settlement.payments.back();
    return Rate{last.amount.currency, std::abs(last.amount.minor_units), std::abs(last.covered)};
  }
  if (settlement.stated() != 0) return std::nullopt;
  if (!settlement.rates.empty()) return settlement.rates.back();
  const auto is_converted = [&](const Exchange& exchange) {
    return exchange.currency != settlement.cycle.currency;
  };
  for (const base::TenantId tenant : settlement.tenants) {
    if (std::ranges::any_of(share(tenant).exchanges, is_converted)) return std::nullopt;
  }
  return Rate{settlement.cycle.currency};
}

void Draft::draw_shares(std::int64_t covered, std::int64_t cost, const Rate& rate) {
  const std::int64_t outstanding = settlement.outstanding();
  const bool is_partial =
      (covered > 0 && covered < outstanding) || (covered < 0 && covered > outstanding);
  // What is paid beyond the net is no tenant's.
  if (!is_partial && covered != outstanding) touch({});
  touch_all();
  std::vector<Part> parts;
  for (const auto& [tenant, touched] : touched_) {
    const std::int64_t owed = touched.share.outstanding();
    parts.push_back({tenant, is_partial ? in_proportion(owed, covered, outstanding).value_or(0)
                                        : owed + (tenant ? 0 : covered - outstanding)});
  }
  check(make_add_up_to(covered, parts, &Part::covered));
  for (Part& part : parts) {
    const auto own_cost = rate.cost_of(part.covered);
    check(own_cost.has_value());
    part.cost = own_cost.value_or(0);
  }
  check(make_add_up_to(cost, parts, &Part::cost));
  for (const Part& part : parts) {
    check(add_to(share(part.tenant).paid, part.covered));
    move(part.tenant, {Role::network_payable, settlement.cycle.currency, -part.covered});
    move(part.tenant, {Role::exchange_position, settlement.cycle.currency, part.covered});
    move(part.tenant, {Role::exchange_position, rate.currency, -part.cost});
    move(part.tenant, {Role::card_float, rate.currency, part.cost});
  }
}

void Draft::revalue(Share& share) {
  for (Exchange& exchange : share.exchanges) {
    const auto rate = settlement.rate_for(exchange.currency);
    if (!rate) continue;
    const auto cost = rate->cost_of(exchange.settled);
    check(cost.has_value());
    const std::int64_t gain = exchange.billed - cost.value_or(0) - exchange.result;
    check(add_to(exchange.result, gain));
    move(share.id.tenant, {Role::exchange_position, exchange.currency, -gain});
    move(share.id.tenant, {Role::exchange_result, exchange.currency, gain});
  }
}

/// So that no posting fails after another has been made.
bool Draft::fits_the_ledger() const {
  for (const auto& [tenant, touched] : touched_) {
    for (const Leg& leg : touched.legs) {
      const auto* known = tables_.ledger.system_accounts.find({tenant, leg.role, leg.currency});
      if (known != nullptr && std::abs(tables_.ledger.accounts.at(known->account).posted) >
                                  ledger::max_balance - Sums::max_sum) {
        return false;
      }
    }
  }
  return true;
}

void Draft::post(const Touched& touched) {
  std::vector<ledger::Movement> movements;
  for (const Leg& leg : touched.legs) {
    if (leg.amount == 0) continue;
    const ledger::SystemAccountKey key{touched.share.id.tenant, leg.role, leg.currency};
    movements.push_back({ledger::system_account(tables_.ledger, key, step_), leg.amount});
  }
  if (movements.empty()) return;
  const ledger::Entry entry{ledger::Purpose::settlement, settlement.id.number, movements,
                            ledger::Overdraft::allow};
  base::invariant(ledger::post(tables_.ledger, entry, step_).has_value(),
                  "a settlement's posting was checked, and has failed");
}

base::Result<SettlementId> Draft::save() {
  for (auto& [tenant, touched] : touched_) revalue(touched.share);
  if (!fits_ || !fits_the_ledger()) {
    return base::fail(base::ErrorCode::limit_exceeded, "amount",
                      "a sum of the settlement would pass its limit");
  }
  if (tables_.settlements.find(settlement.id) == nullptr) {
    const SettlementsOfDay* stored = tables_.days.find({settlement.cycle.date});
    SettlementsOfDay day = stored != nullptr ? *stored : SettlementsOfDay{{settlement.cycle.date}};
    day.settlements.push_back(settlement.id);
    step_.put(tables_.days, day);
  }
  step_.put(tables_.settlements, settlement);
  for (const auto& [tenant, touched] : touched_) {
    step_.put(tables_.shares, touched.share);
    post(touched);
  }
  return settlement.id;
}

}  // namespace clearing::settlement
