#include "admin-api/clearing/routes.hpp"

#include "admin-api/clearing/dispute_json.hpp"

namespace admin_api {

void add_clearing_routes(Router& router) {
  add_clearing_file_routes(router);
  add_exception_routes(router);
  add_settlement_routes(router);
  add_business_day_routes(router);
  add_interchange_routes(router);
  add_dispute_routes(router);
}

}  // namespace admin_api
