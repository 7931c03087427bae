#include "chain/funding/strays.hpp"

#include "chain/funding/books.hpp"
#include "chain/funding/orders.hpp"

namespace chain {
namespace {

Source keeper_for(const Tables& tables, SourceId source) {
  return tables.sources.at(tables.sources.at(source).keeper_of_strays());
}

std::int64_t& strayed_in(Source& source, const Order& order) {
  return order.collects() ? source.stray_collected : source.stray_refunded;
}

SourceId source_of_stray(Tables& tables, ChainId chain, const Log& log, tables::Step& step) {
  if (log.order == OrderKind::capture || log.order == OrderKind::release) {
    const Order* hold = step.find(tables.orders, log.hold);
    const bool fits = hold != nullptr && hold->lane == Lane::hold && hold->standing >= log.amount;
    return fits ? hold->source : SourceId{};
  }
  const SourcesAt* entry = tables.addresses.find({chain, log.account});
  if (entry == nullptr) return {};
  // Of several cards on one address the chain does not say which, but they have one holder.
  const SourceId newest = entry->sources.back();
  const bool is_escrow = tables.sources.at(newest).strategy == Strategy::escrow;
  return is_escrow == (log.order == OrderKind::hold) || log.order == OrderKind::refund ? newest
                                                                                       : SourceId{};
}

/// The stray has done some of what this hold's own orders were for, so they are planned anew.
void draw_on_hold(Tables& tables, const Order& stray, tables::Step& step) {
  const auto dependents = [&] { return step.at(tables.orders, stray.hold).dependents; };
  for (const OrderId id : dependents()) meet_from_strays(tables, id, step);
  std::int64_t promised = 0;
  for (const OrderId id : dependents()) {
    const Order dependent = step.at(tables.orders, id);
    if (dependent.kind == OrderKind::release && can_call_off(dependent)) {
      call_off(tables, id, step);
    } else {
      promised += dependent.amount;
    }
  }
  Order hold = step.at(tables.orders, stray.hold);
  hold.standing -= stray.amount;
  hold.left = std::clamp<std::int64_t>(hold.standing - promised, 0, hold.left);
  store_order(tables, hold, step);
  book_custody(tables, tables.sources.at(hold.source), ledger::Role::escrow, -stray.amount,
               stray.id, step);
  order_release(tables, hold.id, hold.standing - promised - hold.left, step);
}

}  // namespace

SourceId adopt_stray(Tables& tables, ChainId chain, const Log& log, tables::Step& step) {
  const OrderId id = order_named(tables.chains.at(chain), log.id);
  // A restore numbers new orders above all the lost ones, so no higher number was ever ours.
  if (!id || id >= step.next_id(tables.orders)) return {};
  const Order* known = step.find(tables.orders, id);
  if (known != nullptr && (known->status != OrderStatus::failed || known->chain != chain))
    return {};
  const SourceId owner = source_of_stray(tables, chain, log, step);
  const bool is_hold = owner && log.order == OrderKind::hold;
  const Order stray{.id = id,
                    .chain = chain,
                    .source = owner,
                    .kind = log.order,
                    .amount = log.amount,
                    .hold = log.hold,
                    .standing = is_hold ? log.amount : 0,
                    .has_landed = is_hold,
                    .transaction_hash = log.transaction_hash,
                    .origin = Origin::stray};
  record_done(tables, stray, step);
  if (!owner) return {};
  if (stray.collects() || stray.kind == OrderKind::refund) {
    Source source = keeper_for(tables, owner);
    strayed_in(source, stray) += stray.amount;
    step.put(tables.sources, source);
  }
  if (stray.kind == OrderKind::collect) count_against_cap(tables, stray, step);
  if (stray.hold) draw_on_hold(tables, stray, step);
  if (is_hold) {
    // Its authorization is lost, so nothing would ever capture or release it.
    book_custody(tables, tables.sources.at(owner), ledger::Role::escrow, stray.amount, id, step);
    order_release(tables, id, stray.amount, step);
  }
  return owner;
}

void meet_from_strays(Tables& tables, Order& order, tables::Step& step) {
  Source source = keeper_for(tables, order.source);
  if (!is_met_by_strays(order, source)) return;
  const std::int64_t amount = std::min(order.amount, strayed_in(source, order));
  strayed_in(source, order) -= amount;
  step.put(tables.sources, source);
  const Order met{
      .id = step.next_id(tables.orders),
      .chain = source.chain,
      .source = order.source,
      .kind = order.kind,
      .amount = amount,
      .fiat = base::scale(order.fiat, amount, order.amount, base::Rounding::down).value_or(0),
      .transaction = order.transaction,
      .origin = Origin::met_by_stray};
  record_done(tables, met, step);
  met.collects() ? book_collection(tables, met, step) : book_refund(tables, met, step);
  order.amount -= met.amount;
  order.fiat -= met.fiat;
}

void meet_from_strays(Tables& tables, OrderId id, tables::Step& step) {
  const Order placed = step.at(tables.orders, id);
  if (!can_call_off(placed) || !is_met_by_strays(placed, keeper_for(tables, placed.source))) return;
  call_off(tables, id, step);
  Order rest = successor_of(placed);
  meet_from_strays(tables, rest, step);
  if (rest.amount > 0) place_order(tables, rest, step);
  if (placed.hold) release_from(tables, placed.hold, placed.amount - rest.amount, step);
}

}  // namespace chain
