#pragma once

#include "admin-api/context.hpp"
#include "chain/funding/order_rows.hpp"

namespace admin_api {

[[nodiscard]] JsonObject source_json(const Change& change, chain::SourceId id);

/// For any card. One that was never enrolled has no source.
[[nodiscard]] JsonObject funding_json(const View& view, const issuing::Card& card);
[[nodiscard]] JsonObject funding_json(const Change& change, const issuing::Card& card);

[[nodiscard]] JsonObject chain_order_json(const View& view, const chain::Order& order);
[[nodiscard]] JsonObject chain_order_json(const Change& change, chain::OrderId id);

/// The data of a `funding.*` event.
[[nodiscard]] JsonObject notice_json(const View& view, const chain::Notice& notice);

}  // namespace admin_api
