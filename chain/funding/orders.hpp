#pragma once

#include "chain/funding/tables.hpp"

// Inside chain/funding/: the one way in which an order changes.
namespace chain {

/// What an order counts for in the totals of its chain, its source and its purse.
struct Weight {
  std::int64_t open = 0;
  std::int64_t unfinal = 0;
  std::int64_t reserved = 0;
  std::int64_t outgoing = 0;
  std::int64_t collecting = 0;
  std::int64_t overdue = 0;
  std::int64_t refunding = 0;
};
[[nodiscard]] Weight weight_of(const Order& order);

/// Moves the totals and the queue by the difference from its stored row.
void store_order(Tables& tables, Order order, tables::Step& step);
/// Gives notice of a debt that begins or ends.
void store_purse(Tables& tables, const Purse& purse, tables::Step& step);

/// The caller gives its source, or for a deployment its chain, and what it is for. It is queued,
/// unless it takes from a hold that is not yet final.
OrderId place_order(Tables& tables, Order order, tables::Step& step);

/// A new order for the same purpose.
[[nodiscard]] Order successor_of(const Order& order);
/// For one that had taken effect before it was known. The caller gives its id too, and books it.
void record_done(Tables& tables, Order order, tables::Step& step);
void count_against_cap(Tables& tables, const Order& order, tables::Step& step);

/// For a part of a final hold that is given to nothing.
void order_release(Tables& tables, OrderId hold, std::int64_t amount, tables::Step& step);
/// Gives back so much of what is left of a hold.
void release_from(Tables& tables, OrderId hold, std::int64_t amount, tables::Step& step);
/// Ends the wait for a pledge. What is `kept` of it stays held for that transaction.
void end_wait(Tables& tables, OrderId hold, issuing::TransactionId kept, tables::Step& step);

// After these three, `square` the wallet.

/// For an open order that has taken effect for good.
void complete_order(Tables& tables, OrderId id, const Word& transaction_hash, tables::Step& step);
/// For an open order that never can. What it was to collect becomes unpaid, unless it is
/// `not_needed`.
void fail_order(Tables& tables, OrderId id, Cause cause, tables::Step& step);
/// The payer has taken back so much, which is all that was left of an escrow hold.
void note_reclaimed(Tables& tables, OrderId hold, std::int64_t amount, tables::Step& step);

/// Whether no lane has it, so that it can still be failed.
[[nodiscard]] bool can_call_off(const Order& order);
/// For such an order, if another is to take its place. What it was to collect is left in its hold.
void call_off(Tables& tables, OrderId id, tables::Step& step);

}  // namespace chain
