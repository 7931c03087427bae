#pragma once

#include "admin-api/router.hpp"

namespace admin_api {

void add_interchange_routes(Router& router);

/// All of this folder's.
void add_clearing_routes(Router& router);

void add_settlement_routes(Router& router);
void add_business_day_routes(Router& router);
void add_clearing_file_routes(Router& router);
void add_exception_routes(Router& router);

}  // namespace admin_api
