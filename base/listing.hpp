#pragma once

#include <filesystem>
#include <vector>

#include "base/result.hpp"

namespace base {

/// All that a folder holds, by name, or an error: never a part. A folder that is not there is
/// `not_found`.
[[nodiscard]] Result<std::vector<std::filesystem::directory_entry>> list_folder(
    const std::filesystem::path& folder);

/// The same, for a folder that need not exist, or that may go at any moment.
[[nodiscard]] Result<std::vector<std::filesystem::directory_entry>> list_folder_if_there(
    const std::filesystem::path& folder);

}  // namespace base
