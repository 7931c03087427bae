#include "admin-api/chain/routes.hpp"

namespace admin_api {

void add_chain_routes(Router& router) {
  add_chain_operation_routes(router);
  add_chain_order_routes(router);
  add_chain_report_route(router);
  add_card_funding_routes(router);
  add_offramp_routes(router);
  add_token_rate_routes(router);
}

}  // namespace admin_api
