#include "chain/funding/retries.hpp"

#include "chain/funding/orders.hpp"
#include "chain/funding/purse.hpp"

namespace chain {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t max_hold_attempts = 3;
constexpr std::uint32_t quick_collect_attempts = 12;

/// Whether it was turned down for what it is, and not merely lost on its way.
bool is_turned_down(Cause cause) { return cause != Cause::expired && cause != Cause::reverted; }

void abandon_deployment(Tables& tables, const Order& order, tables::Step& step) {
  Chain chain = tables.chains.at(order.chain);
  chain.blueprint = {};
  step.put(tables.chains, chain);
  fail_order(tables, order.id, Cause::reverted, step);
}

void retry_hold(Tables& tables, Order hold, tables::Step& step) {
  hold.has_landed = false;
  const bool is_over =
      hold.is_unwanted() || is_turned_down(hold.cause) || hold.attempts >= max_hold_attempts;
  is_over ? give_up(tables, hold, step) : queue_again(tables, hold, 0s, step);
}

/// Giving up releases a collection's hold, so one that has a hold goes on while the money is there.
bool is_hopeless(const Order& collection, const Source& source) {
  if (source.has_exited) return true;
  const bool has_tried = collection.attempts >= quick_collect_attempts;
  if (!collection.hold) return has_tried;
  return collection.cause == Cause::no_funds &&
         (has_tried || collection.kind == OrderKind::capture);
}

/// The address that it was for may be frozen, and enrolling another is the holder's way out.
void redirect_refund(Tables& tables, const Order& refund, SourceId to, tables::Step& step) {
  Order successor = successor_of(refund);
  successor.source = to;
  call_off(tables, refund.id, step);
  place_order(tables, successor, step);
}

}  // namespace

std::chrono::seconds pause_after(std::uint32_t attempts) {
  return std::min<std::chrono::seconds>(1s * (1 << std::min(attempts, 12U)), 1h);
}

void queue_again(Tables& tables, Order order, std::chrono::seconds pause, tables::Step& step) {
  order.status = OrderStatus::queued;
  order.due = step.now() + pause;
  store_order(tables, std::move(order), step);
}

void give_up(Tables& tables, const Order& order, tables::Step& step) {
  store_order(tables, order, step);
  fail_order(tables, order.id, order.cause, step);
  square(tables, tables.sources.at(order.source).wallet, Arrears::leave, step);
  // Each such hold is smaller than the last, so this ends.
  if (!order.dependents.empty() && order.shortfall > 0 && order.shortfall < order.amount) {
    collect_part_of_debt(tables, order.source, order.amount - order.shortfall, step);
  }
}

void retry_or_give_up(Tables& tables, Order order, tables::Step& step) {
  if (order.kind == OrderKind::deploy) return abandon_deployment(tables, order, step);
  if (order.kind == OrderKind::hold) return retry_hold(tables, order, step);
  const Source& source = tables.sources.at(order.source);
  if (order.collects() && is_hopeless(order, source)) return give_up(tables, order, step);
  if (order.kind == OrderKind::withdraw && is_turned_down(order.cause)) {
    // Or its money could pay for nothing, for as long as its holder's address is frozen.
    const ledger::AccountId wallet = source.wallet;
    fail_order(tables, order.id, order.cause, step);
    return square(tables, wallet, Arrears::collect, step);
  }
  const SourceId current = tables.purses.at({source.wallet}).source;
  if (order.kind == OrderKind::refund && current != order.source) {
    return redirect_refund(tables, order, current, step);
  }
  order.is_overdue = order.is_overdue || is_turned_down(order.cause);
  // Its card is blocked meanwhile, and its holder may have mended the cause.
  const bool hurries = order.collects() && order.attempts < quick_collect_attempts;
  const std::chrono::seconds longest = hurries ? 1min : 60min;
  queue_again(tables, order, std::min(pause_after(order.attempts), longest), step);
}

}  // namespace chain
