#pragma once

#include <span>

#include "base/result.hpp"
#include "chain/funding/order_rows.hpp"
#include "tables/step.hpp"

// What an enrolled holder asks for. An error names the field as the API does, and has changed
// nothing.
namespace chain {

struct Tables;

/// From a prepaid source to its holder, of what no card payment needs.
[[nodiscard]] base::Result<OrderId> withdraw(Tables& tables, SourceId source, std::int64_t amount,
                                             tables::Step& step);

/// It takes over once the Safe has set it in the module. One that is already waiting stays.
[[nodiscard]] base::Result<> offer_session_key(Tables& tables, SourceId source,
                                               const SessionKey& key, tables::Step& step);

/// A wallet's orders that were refused and wait for their next try: as many as fill a transaction.
[[nodiscard]] std::vector<OrderId> postponed_orders(const tables::Reader& stored,
                                                    ledger::AccountId wallet, base::Instant now);
/// For a mirror: makes those due now, and orders again what it could not collect.
void collect_debt(Tables& tables, ledger::AccountId wallet, std::span<const OrderId> postponed,
                  tables::Step& step);

}  // namespace chain
