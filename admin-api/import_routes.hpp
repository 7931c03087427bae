#pragma once

#include "admin-api/router.hpp"

namespace admin_api {

/// The imports of cards and holds, and the jobs that they become; see docs/importing.md.
void add_import_routes(Router& router);

}  // namespace admin_api
