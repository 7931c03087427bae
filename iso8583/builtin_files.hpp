#pragma once

#include "base/embedded.hpp"

namespace iso8583 {

/// The files of config/dialects/.
[[nodiscard]] std::span<const base::EmbeddedFile> builtin_files();

}  // namespace iso8583
