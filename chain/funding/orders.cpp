#include "chain/funding/orders.hpp"

#include "chain/funding/books.hpp"

namespace chain {
namespace {

Lane lane_for(OrderKind kind, Strategy strategy) {
  const bool is_about_a_hold = kind == OrderKind::hold || kind == OrderKind::release;
  if (is_about_a_hold && strategy == Strategy::maker) return Lane::maker;
  return kind == OrderKind::hold ? Lane::hold : Lane::settlement;
}

void requeue(Tables& tables, const Order* before, const Order& order, tables::Step& step) {
  const auto key_of = [](const Order& one) {
    return Queued::Key{{one.chain, one.lane}, one.due, one.id};
  };
  const bool was = before != nullptr && before->status == OrderStatus::queued;
  const bool is = order.status == OrderStatus::queued;
  if (was && is && before->due == order.due) return;
  if (was) step.erase(tables.queue, key_of(*before));
  if (is) step.put(tables.queue, Queued{key_of(order)});
}

void reweigh(Tables& tables, const Order& order, const Weight& was, std::int64_t lost,
             tables::Step& step) {
  const Weight is = weight_of(order);
  if (is.open != was.open || is.unfinal != was.unfinal) {
    Exposure exposure = tables.exposures.at({order.chain});
    exposure.open_orders += is.open - was.open;
    exposure.unfinal += is.unfinal - was.unfinal;
    step.put(tables.exposures, exposure);
  }
  if (is.reserved != was.reserved || is.outgoing != was.outgoing) {
    Source source = tables.sources.at(order.source);
    source.reserved += is.reserved - was.reserved;
    source.outgoing += is.outgoing - was.outgoing;
    step.put(tables.sources, source);
  }
  if (is.collecting != was.collecting || is.overdue != was.overdue ||
      is.refunding != was.refunding) {
    Purse purse = tables.purses.at({tables.sources.at(order.source).wallet});
    purse.collecting += is.collecting - was.collecting;
    purse.overdue += is.overdue - was.overdue;
    purse.refunding += is.refunding - was.refunding;
    purse.unpaid += lost;
    store_purse(tables, purse, step);
  }
}

/// Returns the hold as it then is.
Order leave_hold(Tables& tables, const Order& order, std::int64_t taken_out, tables::Step& step) {
  Order hold = step.at(tables.orders, order.hold);
  std::erase(hold.dependents, order.id);
  hold.standing -= taken_out;
  store_order(tables, hold, step);
  return hold;
}

void complete_hold(Tables& tables, const Order& hold, tables::Step& step) {
  if (hold.lane == Lane::hold) {
    book_custody(tables, tables.sources.at(hold.source), ledger::Role::escrow, hold.amount, hold.id,
                 step);
  }
  std::int64_t spare = hold.amount - hold.left;
  for (const OrderId id : hold.dependents) {
    Order dependent = step.at(tables.orders, id);
    spare -= dependent.amount;
    if (dependent.status != OrderStatus::waiting) continue;
    dependent.status = OrderStatus::queued;
    dependent.due = step.now();
    store_order(tables, dependent, step);
  }
  order_release(tables, hold.id, spare, step);
}

void complete_part_of_hold(Tables& tables, const Order& order, tables::Step& step) {
  const Source source = tables.sources.at(order.source);
  if (source.strategy == Strategy::escrow) {
    leave_hold(tables, order, order.amount, step);
    return book_custody(tables, source, ledger::Role::escrow, -order.amount, order.id, step);
  }
  leave_hold(tables, order, 0, step);
  // The maker keeps its hold until the money has gone.
  if (order.collects()) order_release(tables, order.hold, order.amount, step);
}

void file_under_source(Tables& tables, Order& order, tables::Step& step) {
  order.created = order.due = step.now();
  order.lane = Lane::settlement;
  if (!order.source) return;
  const Source& source = tables.sources.at(order.source);
  order.chain = source.chain;
  order.tenant = tables.ledger.accounts.at(source.wallet).tenant;
  order.lane = lane_for(order.kind, source.strategy);
  step.put(tables.source_orders, SourceOrder{{{order.source, order.id}}});
}

void fail_dependents(Tables& tables, const Order& hold, Cause cause, tables::Step& step) {
  for (const OrderId id : hold.dependents) fail_order(tables, id, cause, step);
}

}  // namespace

Weight weight_of(const Order& order) {
  Weight weight{.reserved = order.left};
  if (!order.is_open()) return weight;
  weight.open = 1;
  if (order.lane == Lane::hold && !order.is_unwanted()) weight.unfinal = order.amount;
  if (order.kind == OrderKind::collect || order.kind == OrderKind::withdraw) {
    weight.outgoing = order.amount;
  }
  if (order.collects()) weight.collecting = order.fiat;
  if (order.collects() && order.is_overdue) weight.overdue = order.fiat;
  if (order.kind == OrderKind::refund) weight.refunding = order.fiat;
  return weight;
}

void store_order(Tables& tables, Order order, tables::Step& step) {
  const Order* before = step.find(tables.orders, order.id);
  const Weight was = before != nullptr ? weight_of(*before) : Weight{};
  const bool is_lost = order.status == OrderStatus::failed && order.cause != Cause::not_needed;
  requeue(tables, before, order, step);
  order.updated = step.now();
  step.put(tables.orders, order);
  reweigh(tables, order, was, is_lost ? was.collecting : 0, step);
}

void store_purse(Tables& tables, const Purse& purse, tables::Step& step) {
  const bool had_debt = tables.purses.at(purse.id).debt() > 0;
  step.put(tables.purses, purse);
  if (had_debt == (purse.debt() > 0)) return;
  give_notice(tables,
              {.source = purse.source ? purse.source : purse.sources.back(),
               .type = had_debt ? NoticeType::debt_paid : NoticeType::debt,
               .fiat = purse.debt()},
              step);
}

Order successor_of(const Order& order) {
  return {.source = order.source,
          .kind = order.kind,
          .amount = order.amount,
          .fiat = order.fiat,
          .transaction = order.transaction,
          .hold = order.hold,
          .is_overdue = order.is_overdue};
}

void record_done(Tables& tables, Order order, tables::Step& step) {
  order.status = OrderStatus::done;
  file_under_source(tables, order, step);
  store_order(tables, std::move(order), step);
}

OrderId place_order(Tables& tables, Order order, tables::Step& step) {
  order.id = step.next_id(tables.orders);
  order.status = OrderStatus::queued;
  file_under_source(tables, order, step);
  if (order.hold) {
    Order hold = step.at(tables.orders, order.hold);
    if (hold.status != OrderStatus::done) order.status = OrderStatus::waiting;
    if (order.collects()) hold.left -= order.amount;
    hold.dependents.push_back(order.id);
    store_order(tables, hold, step);
  }
  store_order(tables, order, step);
  return order.id;
}

void order_release(Tables& tables, OrderId id, std::int64_t amount, tables::Step& step) {
  Order hold = step.at(tables.orders, id);
  amount = std::min(amount, hold.standing);
  if (amount <= 0) return;
  Order release{.source = hold.source,
                .kind = OrderKind::release,
                .amount = amount,
                .transaction = hold.transaction,
                .hold = id};
  // A maker is told what is to stay, so that its requests may come twice or out of order.
  if (hold.lane == Lane::maker) {
    hold.standing -= amount;
    release.standing = hold.standing;
    store_order(tables, hold, step);
  }
  place_order(tables, release, step);
}

// Only a hold is queued again while an earlier transaction could still carry it out.
bool can_call_off(const Order& order) {
  return order.status < OrderStatus::sent && order.lane != Lane::maker &&
         (order.attempts == 0 || order.kind != OrderKind::hold);
}

// A hold that is not final is released by `complete_hold`, since it may yet be undone.
void release_from(Tables& tables, OrderId id, std::int64_t amount, tables::Step& step) {
  Order hold = step.at(tables.orders, id);
  hold.left -= amount;
  store_order(tables, hold, step);
  if (hold.status == OrderStatus::done) return order_release(tables, id, amount, step);
  if (hold.is_unwanted() && can_call_off(hold)) fail_order(tables, id, Cause::not_needed, step);
}

void end_wait(Tables& tables, OrderId id, issuing::TransactionId kept, tables::Step& step) {
  Order hold = step.at(tables.orders, id);
  if (!std::exchange(hold.is_pledge, false)) return;
  hold.transaction = kept;
  store_order(tables, hold, step);
  if (!kept) release_from(tables, id, hold.left, step);
}

void count_against_cap(Tables& tables, const Order& order, tables::Step& step) {
  Source source = tables.sources.at(order.source);
  if (source.strategy == Strategy::prepaid) return;
  const std::uint32_t period = cap_period_of(step.now());
  if (std::exchange(source.cap_period, period) != period) source.cap_used = 0;
  source.cap_used += order.amount;
  step.put(tables.sources, source);
}

void call_off(Tables& tables, OrderId id, tables::Step& step) {
  Order order = step.at(tables.orders, id);
  order.status = OrderStatus::failed;
  order.cause = Cause::not_needed;
  store_order(tables, order, step);
  if (!order.hold) return;
  Order hold = leave_hold(tables, order, 0, step);
  if (order.collects()) hold.left += order.amount;
  store_order(tables, hold, step);
}

void complete_order(Tables& tables, OrderId id, const Word& transaction_hash, tables::Step& step) {
  Order order = step.at(tables.orders, id);
  order.status = OrderStatus::done;
  order.cause = Cause::none;
  order.transaction_hash = transaction_hash;
  if (order.kind == OrderKind::hold) {
    order.has_landed = true;
    order.standing = order.amount;
  }
  store_order(tables, order, step);
  if (order.kind == OrderKind::hold) complete_hold(tables, order, step);
  if (order.hold) complete_part_of_hold(tables, order, step);
  if (order.collects()) book_collection(tables, order, step);
  if (order.kind == OrderKind::collect) count_against_cap(tables, order, step);
  if (order.kind == OrderKind::refund) book_refund(tables, order, step);
  if (order.kind != OrderKind::refund && order.kind != OrderKind::withdraw) return;
  give_notice(
      tables,
      {.source = order.source,
       .type = order.kind == OrderKind::refund ? NoticeType::refunded : NoticeType::withdrawn,
       .tokens = order.amount,
       .fiat = order.fiat,
       .transaction = order.transaction},
      step);
}

void fail_order(Tables& tables, OrderId id, Cause cause, tables::Step& step) {
  Order order = step.at(tables.orders, id);
  order.status = OrderStatus::failed;
  order.cause = cause;
  order.has_landed = false;
  order.left = 0;
  store_order(tables, order, step);
  fail_dependents(tables, order, cause, step);
  if (!order.hold) return;
  const Order hold = leave_hold(tables, order, 0, step);
  if (order.collects() && hold.is_open()) return release_from(tables, hold.id, 0, step);
  if (order.collects()) order_release(tables, hold.id, order.amount, step);
}

void note_reclaimed(Tables& tables, OrderId id, std::int64_t amount, tables::Step& step) {
  Order hold = step.at(tables.orders, id);
  hold.standing = hold.left = 0;
  hold.cause = Cause::reclaimed;
  store_order(tables, hold, step);
  book_custody(tables, tables.sources.at(hold.source), ledger::Role::escrow, -amount, id, step);
  fail_dependents(tables, hold, Cause::reclaimed, step);
}

}  // namespace chain
