#include "base/listing.hpp"

#include <algorithm>

namespace base {

Result<std::vector<std::filesystem::directory_entry>> list_folder(
    const std::filesystem::path& folder) {
  std::vector<std::filesystem::directory_entry> listed;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    listed.push_back(*at);
  }
  if (error) {
    const bool is_missing = error == std::errc::no_such_file_or_directory;
    return fail(is_missing ? ErrorCode::not_found : ErrorCode::io, folder.string(),
                "cannot list it: " + error.message());
  }
  std::ranges::sort(listed);
  return listed;
}

Result<std::vector<std::filesystem::directory_entry>> list_folder_if_there(
    const std::filesystem::path& folder) {
  auto listed = list_folder(folder);
  if (!listed && listed.error().code == ErrorCode::not_found) return {};
  return listed;
}

}  // namespace base
