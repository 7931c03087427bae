#pragma once

#include <chrono>
#include <filesystem>

#include "base/settings.hpp"
#include "clearing/files/options.hpp"

namespace app {

/// It travels in a request's head, where each byte may take three.
inline constexpr std::size_t max_clearing_mapping_bytes = std::size_t{10} << 10U;

/// The table [clearing] of holdfast.toml.
struct InboxSettings {
  std::filesystem::path folder;   ///< Empty if none is watched.
  std::filesystem::path mapping;  ///< May be empty. It is read anew for each file.
  clearing::ReadOptions reading;
  bool allow_test = false;
  /// A file is read once it has not changed for this long.
  std::chrono::milliseconds quiet_time = std::chrono::seconds(10);
  /// A file that seems cut short is refused once it has not changed for this long.
  std::chrono::milliseconds patience = std::chrono::hours(1);
};

/// Notes a bad value in the section. `master_key` is only kept out of the watched folder.
[[nodiscard]] InboxSettings read_inbox_settings(const base::Section& section,
                                                const std::filesystem::path& data_folder,
                                                const std::filesystem::path& master_key);

/// A CSV's column mapping, checked, as UTF-8.
[[nodiscard]] base::Result<std::string> load_clearing_mapping(const std::filesystem::path& file);

}  // namespace app
