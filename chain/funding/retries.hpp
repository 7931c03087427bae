#pragma once

#include "chain/funding/tables.hpp"

// Inside chain/funding/: what becomes of an order that did not take effect.
namespace chain {

[[nodiscard]] std::chrono::seconds pause_after(std::uint32_t attempts);
void queue_again(Tables& tables, Order order, std::chrono::seconds pause, tables::Step& step);

/// For the `cause` that the caller has set, as in the next.
void give_up(Tables& tables, const Order& order, tables::Step& step);
/// Its last transaction is final without it.
void retry_or_give_up(Tables& tables, Order order, tables::Step& step);

}  // namespace chain
