#include "admin-api/clearing/routes.hpp"

namespace admin_api {

void add_clearing_routes([[maybe_unused]] Router& router) {}

}  // namespace admin_api
