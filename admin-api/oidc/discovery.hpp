#pragma once

#include "admin-api/oidc/key_set.hpp"
#include "admin-api/oidc/settings.hpp"

namespace admin_api {

/// Asks the issuer where its keys are, and fetches them. It waits up to three seconds for each of
/// the two answers. An error is for the operator.
[[nodiscard]] base::Result<KeySet> discover_keys(const OidcSettings& settings);

}  // namespace admin_api
