#pragma once

#include "admin-api/context.hpp"

namespace admin_api {

/// For a caller who acts for an account, as that is now: 401 if it has been erased or has ended its
/// sessions, and 403 if it is not active and the permission, or a key, needs that.
[[nodiscard]] base::Result<void, Refusal> check_standing(const View& view, Permission permission);
[[nodiscard]] base::Result<void, Refusal> check_standing(const Change& change,
                                                         Permission permission);

}  // namespace admin_api
