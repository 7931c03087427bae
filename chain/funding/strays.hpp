#pragma once

#include "chain/funding/tables.hpp"

// Inside chain/funding/. A stray is an order that the chain has carried out and the books lack,
// because they were restored from before it. What it collected or refunded stays on its source
// until the posting that caused it is made again, and then meets that posting's order.
namespace chain {

/// For the final log of an order that is not open. It returns the order's source. If that is not
/// known either, the order is only recorded. Then `square` the wallet.
[[nodiscard]] SourceId adopt_stray(Tables& tables, ChainId chain, const Log& log,
                                   tables::Step& step);

/// For a collection or a refund that has not been placed. It books the part that strays have
/// moved, and leaves the rest in `order`.
void meet_from_strays(Tables& tables, Order& order, tables::Step& step);
/// The same for one that no lane has yet, whose rest becomes a new order. Then `square` the wallet.
void meet_from_strays(Tables& tables, OrderId id, tables::Step& step);

}  // namespace chain
