#pragma once

#include "admin-api/context.hpp"
#include "issuing/transactions.hpp"

namespace admin_api {

/// Without its events.
[[nodiscard]] JsonObject transaction_json(const View& view,
                                          const issuing::Transaction& transaction);
[[nodiscard]] JsonObject event_json(const View& view, const issuing::CardEvent& event);

[[nodiscard]] Json merchant_json(const issuing::Message& message);
[[nodiscard]] JsonObject checks_json(const issuing::Checks& checks);

}  // namespace admin_api
