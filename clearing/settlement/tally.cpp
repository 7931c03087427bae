#include "clearing/settlement/tally.hpp"

#include "clearing/settlement/draft.hpp"

namespace clearing::settlement {

bool add_leg(std::vector<Leg>& legs, const Leg& leg) {
  for (Leg& other : legs) {
    if (other.role == leg.role && other.currency == leg.currency) {
      return add_to(other.amount, leg.amount);
    }
  }
  return add_to(legs.emplace_back(Leg{leg.role, leg.currency}).amount, leg.amount);
}

void Tally::add(const Record& record, std::int64_t sign) {
  const Facts& facts = record.facts;
  const Cycle cycle = cycle_of(facts);
  const std::int64_t billed = sign * facts.sign() * facts.billing.minor_units;
  const std::int64_t settled = sign * facts.sign() * facts.settlement.minor_units;
  if (states_a_net(facts)) positions_.push_back({cycle, settled});
  if (!facts.moves_money()) return;
  auto part = std::ranges::find_if(parts_, [&](const Part& other) {
    return other.tenant == record.cleared.tenant && other.cycle == cycle;
  });
  if (part == parts_.end()) part = parts_.insert(part, {cycle, record.cleared.tenant});
  fits_ = fits_ && part->sums.add(facts, sign) &&
          add_to(part->exchanges, {facts.billing.currency, billed, settled}) &&
          add_leg(part->booked_to, {record.booked_to, facts.billing.currency, -billed});
}

base::Result<> Tally::book(Tables& tables, tables::Step& step) {
  while (!parts_.empty() || !positions_.empty()) {
    const Cycle cycle = parts_.empty() ? positions_.front().cycle : parts_.front().cycle;
    Draft draft(tables, cycle, step);
    draft.check(fits_);
    for (const Part& part : parts_) {
      if (part.cycle == cycle) enter(part, draft);
    }
    for (const Position& position : positions_) {
      if (position.cycle != cycle) continue;
      std::int64_t stated = draft.settlement.position.value_or(0);
      draft.check(add_to(stated, position.amount));
      draft.settlement.position = stated;
    }
    draft.square();
    if (const auto saved = draft.save(); !saved) return base::fail(saved);
    std::erase_if(parts_, [&](const Part& part) { return part.cycle == cycle; });
    std::erase_if(positions_, [&](const Position& position) { return position.cycle == cycle; });
  }
  return {};
}

/// In one currency the position's legs cancel, and `Draft::save` books the rest as a gain or loss.
void Tally::enter(const Part& part, Draft& draft) {
  using ledger::Role;
  const base::Currency currency = part.cycle.currency;
  Share& share = draft.share(part.tenant);
  draft.check(share.sums.add(part.sums) && draft.settlement.sums.add(part.sums));
  for (const Leg& leg : part.booked_to) draft.move(part.tenant, leg);
  for (const Exchange& exchange : part.exchanges) {
    draft.check(add_to(share.exchanges, exchange));
    draft.move(part.tenant, {Role::exchange_position, exchange.currency, exchange.billed});
    draft.move(part.tenant, {Role::exchange_position, currency, -exchange.settled});
  }
  draft.move(part.tenant, {Role::interchange, currency, -part.sums.interchange.amount});
  draft.move(part.tenant, {Role::network_payable, currency, part.sums.net()});
}

}  // namespace clearing::settlement
