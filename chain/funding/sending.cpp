#include "chain/funding/sending.hpp"

#include "chain/funding/books.hpp"
#include "chain/funding/orders.hpp"
#include "chain/funding/purse.hpp"
#include "chain/funding/retries.hpp"
#include "chain/funding/strays.hpp"

namespace chain {
namespace {

/// Null unless it is open, and this is the last transaction that took it.
const Order* order_in(Tables& tables, const SentTransaction::Key& key, OrderId id,
                      tables::Step& step) {
  const Order& order = step.at(tables.orders, id);
  return order.status == OrderStatus::sent && order.last_nonce == key.nonce ? &order : nullptr;
}

LaneState lane_state(const Tables& tables, const LaneKey& lane) {
  const LaneState* known = tables.lanes.find(lane);
  return known != nullptr ? *known : LaneState{lane};
}

}  // namespace

std::vector<Call> due_calls(const tables::Reader& stored, const LaneKey& lane, base::Instant now,
                            std::size_t most) {
  std::vector<OrderId> due;
  stored.each<Queued>(Queued::Key{lane}, tables::Order::ascending, [&](const Queued& row) {
    if (row.id.lane != lane || row.id.due > now || due.size() == most) return false;
    due.push_back(row.id.order);
    return true;
  });
  std::vector<Call> calls;
  if (due.empty()) return calls;
  const auto chain = stored.at<Chain>(lane.chain);
  for (const OrderId id : due) {
    Call call{stored.at<Order>(id), onchain_id(chain, id)};
    if (call.order.kind == OrderKind::deploy) return {call};
    if (call.order.hold) call.hold_id = onchain_id(chain, call.order.hold);
    call.source = stored.at<Source>(call.order.source);
    call.profile = stored.at<SourceProfile>({call.order.source});
    call.is_met_by_strays =
        is_met_by_strays(call.order, stored.at<Source>(call.source.keeper_of_strays()));
    calls.push_back(std::move(call));
  }
  return calls;
}

std::vector<SentTransaction> open_transactions(const tables::Reader& stored, const LaneKey& lane) {
  std::vector<SentTransaction> open;
  stored.each<SentTransaction>(SentTransaction::Key{lane}, tables::Order::ascending,
                               [&](const SentTransaction& sent) {
                                 if (sent.id.lane == lane) open.push_back(sent);
                                 return sent.id.lane == lane;
                               });
  return open;
}

base::Result<> record_sent(Tables& tables, const SentTransaction& sent, tables::Step& step) {
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::conflict, "", std::move(why));
  };
  const Chain& chain = tables.chains.at(sent.id.lane.chain);
  if (chain.is_paused || chain.is_halted) return refuse("the chain is paused or halted");
  LaneState lane = lane_state(tables, sent.id.lane);
  if (lane.sender == sent.id.sender && sent.id.nonce < lane.next_nonce) {
    return refuse("the nonce has been used");
  }
  step.load(tables.orders, std::span<const OrderId>(sent.orders));
  for (const OrderId id : sent.orders) {
    if (step.at(tables.orders, id).status != OrderStatus::queued) {
      return refuse("an order has been called off");
    }
  }
  for (const OrderId id : sent.orders) {
    Order order = step.at(tables.orders, id);
    order.status = OrderStatus::sent;
    order.last_nonce = sent.id.nonce;
    ++order.attempts;
    store_order(tables, std::move(order), step);
  }
  lane.sender = sent.id.sender;
  lane.next_nonce = sent.id.nonce + 1;
  step.put(tables.lanes, lane);
  step.put(tables.transactions, sent);
  return {};
}

void meet_due_from_strays(Tables& tables, std::span<const Call> calls, tables::Step& step) {
  for (const Call& call : calls) {
    if (!call.is_met_by_strays) continue;
    meet_from_strays(tables, call.order.id, step);
    square(tables, call.source.wallet, Arrears::leave, step);
  }
}

void record_replacement(Tables& tables, const SentTransaction& sent, tables::Step& step) {
  step.put(tables.transactions, sent);
}

void note_receipt(Tables& tables, const SentTransaction::Key& key,
                  std::span<const Verdict> verdicts, tables::Step& step) {
  for (const auto& [id, cause, shortfall] : verdicts) {
    const Order* known = order_in(tables, key, id, step);
    if (known == nullptr || known->kind != OrderKind::hold) continue;
    Order hold = *known;
    const bool had_landed = std::exchange(hold.has_landed, cause == Cause::none);
    hold.cause = cause;
    hold.shortfall = shortfall;
    // A reorganization has taken it away. Its id is still free, and each second counts.
    const bool is_retaken = had_landed && !hold.has_landed && !hold.is_unwanted();
    is_retaken ? queue_again(tables, hold, {}, step) : store_order(tables, hold, step);
  }
}

void note_deployed(Tables& tables, OrderId order, const Contracts& contracts, const Word& hash,
                   tables::Step& step) {
  if (!step.at(tables.orders, order).is_open()) return;
  Chain chain = tables.chains.at(step.at(tables.orders, order).chain);
  chain.contracts = contracts;
  step.put(tables.chains, chain);
  complete_order(tables, order, hash, step);
}

void retire(Tables& tables, const SentTransaction::Key& key, std::span<const Verdict> verdicts,
            std::int64_t gas_gwei, tables::Step& step) {
  const SentTransaction* sent = step.find(tables.transactions, key);
  if (sent == nullptr) return;
  const std::vector<OrderId> orders = sent->orders;
  step.load(tables.orders, std::span<const OrderId>(orders));
  step.erase(tables.transactions, key);
  book_gas(tables, key.lane.chain, gas_gwei, step);
  for (const OrderId id : orders) {
    const Order* known = order_in(tables, key, id, step);
    if (known == nullptr) continue;
    Order order = *known;
    const auto verdict = std::ranges::find(verdicts, id, &Verdict::order);
    const bool is_refused = verdict != verdicts.end() && verdict->cause != Cause::none;
    order.cause = is_refused ? verdict->cause : Cause::reverted;
    order.shortfall = is_refused ? verdict->shortfall : 0;
    retry_or_give_up(tables, std::move(order), step);
  }
}

void set_stuck(Tables& tables, const LaneKey& lane, bool is_stuck, tables::Step& step) {
  LaneState state = lane_state(tables, lane);
  if (std::exchange(state.is_stuck, is_stuck) != is_stuck) step.put(tables.lanes, state);
}

void note_maker_answer(Tables& tables, OrderId id, MakerAnswer answer, std::int64_t shortfall,
                       tables::Step& step) {
  Order order = step.at(tables.orders, id);
  if (!order.is_open()) return;
  ++order.attempts;
  if (answer == MakerAnswer::confirmed) return complete_order(tables, id, {}, step);
  if (answer == MakerAnswer::unknown || order.kind != OrderKind::hold) {
    return queue_again(tables, order, pause_after(order.attempts - 1), step);
  }
  order.cause = answer == MakerAnswer::burnt ? Cause::not_needed
                : shortfall > 0              ? Cause::no_funds
                                             : Cause::refused;
  order.shortfall = shortfall;
  give_up(tables, order, step);
}

}  // namespace chain
