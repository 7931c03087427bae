#pragma once

#include <filesystem>
#include <vector>

#include "base/result.hpp"

namespace app {

/// Copies at most `base::max_settings_bytes`, to a new file for its owner alone.
[[nodiscard]] base::Result<> copy_small_file(const std::filesystem::path& from,
                                             const std::filesystem::path& to);

/// Copies a data folder's .toml files: its settings, and any dialects, profiles and mappings, also
/// from subfolders and linked ones. What a server of this user could not read either must not stop
/// a backup, so it is left out. The result names each such place, with the cause.
[[nodiscard]] base::Result<std::vector<base::Error>> copy_settings(
    const std::filesystem::path& from, const std::filesystem::path& to);

/// Whether a server could read the settings there, and each dialect, profile and mapping that they
/// name. Keys, tokens and TLS files are not looked for, since no copy has them.
[[nodiscard]] base::Result<> check_settings_in(const std::filesystem::path& copy);

}  // namespace app
