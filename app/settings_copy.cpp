#include "app/settings_copy.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "app/config.hpp"
#include "base/file.hpp"
#include "base/listing.hpp"
#include "base/settings.hpp"
#include "store/folder.hpp"

namespace app {
namespace {

namespace fs = std::filesystem;

/// These can be large, and hold no settings.
bool is_folder_of_data(const fs::path& name) {
  constexpr std::array<std::string_view, 4> names{"journal", "state", "search", "vault"};
  return std::ranges::count(names, name.native()) != 0;
}

/// Empty unless it may be, or hold, a settings file that no server could read.
std::string_view obstacle_at(const fs::path& path) {
  constexpr std::string_view closed = "this user may not read it";
  std::error_code error;
  const fs::file_status found = status(path, error);
  if (error == std::errc::permission_denied) return closed;
  if (error) return is_symlink(symlink_status(path)) ? "this link leads nowhere" : "";
  if (!is_directory(found) && path.extension() != ".toml") return "";
  // A server can read from a folder that it may not list, so such a one fails the copy.
  if (::access(path.c_str(), is_directory(found) ? X_OK : R_OK) != 0 && errno == EACCES)
    return closed;
  const bool is_too_large = is_regular_file(found) && file_size(path) > base::max_settings_bytes;
  return is_too_large ? "it is too large for a settings file" : "";
}

struct SettingsWalk {
  std::vector<fs::path> way;  ///< The real paths that led here, since a link can lead back to one.
  std::vector<base::Error> left_out;

  void copy_folder(const fs::path& from, const fs::path& to) {
    const fs::path real = weakly_canonical(from);
    if (std::ranges::count(way, real) != 0) return;
    const auto entries = base::list_folder_if_there(from);
    if (!entries) throw store::Failure{entries.error()};
    way.push_back(real);
    for (const fs::path& path : *entries) copy_entry(path, to);
    way.pop_back();
  }

  void copy_entry(const fs::path& path, const fs::path& to) {
    const fs::path name = path.filename();
    if (name == "lost+found" || (way.size() == 1 && is_folder_of_data(name))) return;
    if (const std::string_view obstacle = obstacle_at(path); !obstacle.empty()) {
      left_out.push_back({base::ErrorCode::io, path.string(), std::string(obstacle)});
    } else if (name.extension() == ".toml" && is_regular_file(path)) {
      if (create_directories(to)) store::or_throw(base::sync_path(to.parent_path()));
      store::or_throw(copy_small_file(path, to / name));
    } else if (is_directory(path) && !store::is_a_store(path)) {
      copy_folder(path, to / name);
    }
  }
};

}  // namespace

base::Result<> copy_small_file(const fs::path& from, const fs::path& to) {
  return base::read_file(from, base::max_settings_bytes).and_then([&](const std::string& content) {
    return base::create_private_file(to, content);
  });
}

base::Result<std::vector<base::Error>> copy_settings(const fs::path& from, const fs::path& to) {
  // Nothing can be restored without it.
  const auto settings = base::read_file(from / config_file_name, base::max_settings_bytes);
  if (!settings) return base::fail(settings);
  SettingsWalk walk;
  return store::guarded([&] { walk.copy_folder(from, to); }).map([&] { return walk.left_out; });
}

base::Result<> check_settings_in(const fs::path& copy) {
  const auto config = load_config(copy);
  if (!config) return base::fail(config);
  if (config->inbox.mapping.empty()) return {};
  return load_clearing_mapping(config->inbox.mapping).map([](const std::string&) {});
}

}  // namespace app
