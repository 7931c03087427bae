#pragma once

#include "base/embedded.hpp"

namespace admin_api {

/// config/openapi.json, alone.
[[nodiscard]] std::span<const base::EmbeddedFile> openapi_files();

}  // namespace admin_api
