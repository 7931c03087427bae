#pragma once

#include "admin-api/router.hpp"

namespace admin_api {

void add_acquiring_routes(Router& router);

}  // namespace admin_api
