#include "chain/funding/purse.hpp"

#include "chain/funding/orders.hpp"
#include "chain/funding/strays.hpp"

namespace chain {
namespace {

/// Never zero, though an earlier part's rounding may have paid for this one.
std::int64_t tokens_on_top(const Claim& claim, std::int64_t fiat) {
  return std::max<std::int64_t>(claim.tokens_to_cover(fiat), 1);
}

std::int64_t collect_guarded(Tables& tables, Claim& claim, Order order, tables::Step& step) {
  Source source = tables.sources.at(claim.source);
  if (source.has_exited) return 0;
  const std::int64_t funds = claim.reserved + spare_in(source, step.now());
  if (order.amount > funds) {
    order.fiat = std::min(order.fiat, claim.rate.fiat_for(funds));
    order.amount = tokens_on_top(claim, order.fiat);
  }
  if (order.fiat == 0) return 0;
  const std::int64_t own = std::min(claim.reserved, order.amount);
  claim.reserved -= own;
  source.reserved -= own;
  step.put(tables.sources, source);
  claim.last_collection = place_order(tables, order, step);
  return order.fiat;
}

/// What its holds lack is held first, under a new id.
std::int64_t collect_held(Tables& tables, Claim& claim, Order rest, tables::Step& step) {
  const std::int64_t fiat = rest.fiat;
  const auto take = [&](OrderId hold, std::int64_t amount) {
    Order part = rest;
    part.hold = hold;
    part.amount = amount;
    part.fiat = base::scale(rest.fiat, amount, rest.amount, base::Rounding::down).value_or(0);
    claim.last_collection = place_order(tables, part, step);
    rest.amount -= part.amount;
    rest.fiat -= part.fiat;
  };
  for (const OrderId hold : claim.holds) {
    const std::int64_t amount = std::min(step.at(tables.orders, hold).left, rest.amount);
    if (amount > 0) take(hold, amount);
  }
  if (rest.amount == 0) return fiat;
  const Source& source = tables.sources.at(claim.source);
  const bool is_over_cap =
      source.strategy == Strategy::maker && rest.amount > source.room_under_cap(step.now());
  if (source.has_exited || is_over_cap) return fiat - rest.fiat;
  take(place_order(tables,
                   {.source = claim.source,
                    .kind = OrderKind::hold,
                    .amount = rest.amount,
                    .transaction = rest.transaction,
                    .rate = claim.rate,
                    .left = rest.amount},
                   step),
       rest.amount);
  return fiat;
}

std::int64_t withheld_in(const Tables& tables, const Purse& purse) {
  if (purse.uncleared_credit == 0) return 0;
  const auto policy = tables.policies.find(tables.sources.at(purse.sources.back()).chain);
  const bool waits = policy == tables.policies.end() || !policy->second.refund_before_clearing;
  return waits ? purse.uncleared_credit : 0;
}

Rate rate_now(const Tables& tables, const Purse& purse) {
  return tables.rates.at(tables.ledger.accounts.at(purse.id.subject).currency).rate;
}

/// From what is left in the sources that it has had before, and then from its present one.
std::int64_t collect_loose(Tables& tables, const Purse& purse, std::int64_t fiat, bool is_overdue,
                           tables::Step& step) {
  std::int64_t ordered = 0;
  for (const SourceId id : purse.sources) {
    const Source& source = tables.sources.at(id);
    if (ordered == fiat || !source.is_open || source.is_blacklisted) continue;
    if (!is_guarded(source.strategy) && id != purse.source) continue;
    Claim claim{.source = id, .rate = rate_now(tables, purse)};
    ordered += collect_on(tables, claim, fiat - ordered, is_overdue, step);
  }
  return ordered;
}

/// Takes so much fiat off the first of them.
Purse::Return take_return(std::vector<Purse::Return>& returns, std::int64_t most) {
  Purse::Return& first = returns.front();
  Purse::Return part = first;
  part.fiat = std::min(first.fiat, most);
  part.tokens = base::scale(first.tokens, part.fiat, first.fiat, base::Rounding::down).value_or(0);
  first.fiat -= part.fiat;
  first.tokens -= part.tokens;
  if (first.fiat == 0) returns.erase(returns.begin());
  return part;
}

/// Drops those that newer spending has used up.
void trim_returns(std::vector<Purse::Return>& returns, std::int64_t owed) {
  std::int64_t excess = -owed;
  for (const Purse::Return& one : returns) excess += one.fiat;
  while (excess > 0) excess -= take_return(returns, excess).fiat;
}

/// Only of money that the wallet has, so nothing goes back before it has been collected.
std::vector<Order> refunds_of(const Tables& tables, Purse& purse) {
  std::int64_t left = tables.ledger.accounts.at(purse.id.subject).posted - purse.refunding -
                      withheld_in(tables, purse);
  std::vector<Order> refunds;
  while (left > 0 && purse.source) {
    const Purse::Return part =
        purse.returns.empty()
            ? Purse::Return{{}, left, rate_now(tables, purse).tokens_back_for(left)}
            : take_return(purse.returns, left);
    left -= part.fiat;
    if (part.tokens == 0) continue;
    refunds.push_back({.source = purse.source,
                       .kind = OrderKind::refund,
                       .amount = part.tokens,
                       .fiat = part.fiat,
                       .transaction = part.transaction});
  }
  return refunds;
}

}  // namespace

std::int64_t unordered_in(const Tables& tables, const Purse& purse) {
  return purse.refunding - purse.collecting + withheld_in(tables, purse) -
         tables.ledger.accounts.at(purse.id.subject).posted;
}

std::int64_t spare_in(const Source& source, base::Instant now) {
  const std::int64_t spare = source.strategy == Strategy::prepaid
                                 ? source.unpromised()
                                 : std::min(source.unpromised(), source.room_under_cap(now));
  return std::max<std::int64_t>(spare, 0);
}

std::int64_t collect_on(Tables& tables, Claim& claim, std::int64_t fiat, bool is_overdue,
                        tables::Step& step) {
  if (fiat <= 0) return 0;
  const Strategy strategy = tables.sources.at(claim.source).strategy;
  const std::uint64_t epoch = tables.chains.at(tables.sources.at(claim.source).chain).epoch;
  Order order{.source = claim.source,
              .kind = strategy == Strategy::escrow ? OrderKind::capture : OrderKind::collect,
              .amount = tokens_on_top(claim, fiat),
              .fiat = fiat,
              .transaction = claim.id.subject,
              .is_overdue = is_overdue,
              .shuns_strays = claim.approved_in == epoch};
  meet_from_strays(tables, order, step);
  const std::int64_t met = fiat - order.fiat;
  claim.taken += met;
  if (order.amount == 0) return met;
  const std::int64_t ordered = is_guarded(strategy) ? collect_guarded(tables, claim, order, step)
                                                    : collect_held(tables, claim, order, step);
  claim.taken += ordered;
  return met + ordered;
}

void collect_part_of_debt(Tables& tables, SourceId source, std::int64_t tokens,
                          tables::Step& step) {
  const About<ledger::AccountId> wallet{tables.sources.at(source).wallet};
  Claim claim{.source = source, .rate = rate_now(tables, tables.purses.at(wallet))};
  const std::int64_t fiat = std::min(tables.purses.at(wallet).unpaid, claim.rate.fiat_for(tokens));
  const std::int64_t ordered = collect_on(tables, claim, fiat, true, step);
  Purse purse = tables.purses.at(wallet);
  purse.unpaid -= ordered;
  if (ordered > 0) store_purse(tables, purse, step);
}

void withhold(Tables& tables, ledger::AccountId wallet, std::int64_t fiat, tables::Step& step) {
  Purse purse = tables.purses.at({wallet});
  purse.uncleared_credit += fiat;
  store_purse(tables, purse, step);
  square(tables, wallet, Arrears::leave, step);
}

void square(Tables& tables, ledger::AccountId wallet, Arrears arrears, tables::Step& step) {
  const Purse before = tables.purses.at({wallet});
  const std::int64_t gap = unordered_in(tables, before);
  if (gap == 0 && before.unpaid == 0 && before.returns.empty() && before.collecting == 0) return;
  const std::int64_t owed = std::max<std::int64_t>(gap, 0);
  const std::int64_t old = std::min(before.unpaid, owed);
  std::int64_t unpaid = owed - collect_loose(tables, before, owed - old, false, step);
  if (arrears == Arrears::collect) unpaid -= collect_loose(tables, before, old, true, step);

  Purse purse = tables.purses.at({wallet});
  purse.unpaid = unpaid;
  trim_returns(purse.returns, owed - gap);
  std::vector<Order> refunds = refunds_of(tables, purse);
  store_purse(tables, purse, step);
  for (Order& refund : refunds) {
    meet_from_strays(tables, refund, step);
    if (refund.amount > 0) place_order(tables, refund, step);
  }
}

}  // namespace chain
