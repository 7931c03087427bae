#pragma once

#include "admin-api/router.hpp"

namespace admin_api {

/// All of this folder's.
void add_chain_routes(Router& router);

void add_chain_operation_routes(Router& router);
void add_chain_order_routes(Router& router);
void add_chain_report_route(Router& router);
void add_card_funding_routes(Router& router);
void add_offramp_routes(Router& router);
void add_token_rate_routes(Router& router);

}  // namespace admin_api
