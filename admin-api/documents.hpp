#pragma once

#include "base/embedded.hpp"

namespace admin_api {

/// The files of config/openapi/, which are merged into one document.
[[nodiscard]] std::span<const base::EmbeddedFile> openapi_files();

/// What console/ is bundled into.
[[nodiscard]] std::span<const base::EmbeddedFile> console_files();

}  // namespace admin_api
