#pragma once

#include <filesystem>
#include <vector>

#include "admin-api/api.hpp"
#include "base/log.hpp"
#include "store/store.hpp"
#include "switch/link_settings.hpp"

namespace app {

inline constexpr std::string_view config_file_name = "holdfast.toml";
inline constexpr std::string_view token_file_name = "admin.token";
inline constexpr std::string_view master_key_file_name = "master.key";

/// A data folder's holdfast.toml.
struct Config {
  std::filesystem::path master_key;
  store::Settings store;
  admin_api::ApiSettings admin;
  std::string client_url;  ///< Where commands find the admin API.
  net::TlsSettings client_tls;
  base::log::Level log_level = base::log::Level::info;
  std::vector<switching::LinkSettings> links;
};

[[nodiscard]] base::Result<Config> load_config(const std::filesystem::path& folder);

struct Ports {
  std::uint16_t admin = 8080;
  std::uint16_t link = 8583;
};

/// The file that `init` writes. An empty `master_key` leaves it in the data folder.
[[nodiscard]] std::string initial_config(Ports ports, const std::filesystem::path& master_key);

}  // namespace app
