#pragma once

#include "admin-api/context.hpp"
#include "admin-api/tables.hpp"

// How many keys and webhook endpoints a merchant has.
namespace admin_api {

/// The caller's.
[[nodiscard]] Integrations integrations_of(const View& view);

[[nodiscard]] base::Result<void, Refusal> add_integration(Change& change,
                                                          wallets::CustomerId merchant,
                                                          EndpointId endpoint);
void remove_integration(Change& change, wallets::CustomerId merchant, EndpointId endpoint);

}  // namespace admin_api
