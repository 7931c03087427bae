#pragma once

#include <filesystem>

#include "app/api_client.hpp"
#include "app/config.hpp"

namespace app {

/// What lies in a data folder or a backup would be lost with it, or taken for a part of it.
[[nodiscard]] base::Result<> check_outside_stores(const std::filesystem::path& target);

/// A folder that a command is filling. Unless `keep` is called, all that has been put in it since
/// is removed again, so a failed command leaves nothing half made.
class FolderDraft {
 public:
  /// Makes the folder, for its owner alone, if there is none. With `must_be_empty`, refuses one
  /// that has anything in it but the file system's lost+found.
  [[nodiscard]] static base::Result<std::unique_ptr<FolderDraft>> open(
      const std::filesystem::path& folder, bool must_be_empty);
  ~FolderDraft();

  void keep() { kept_ = true; }

 private:
  FolderDraft() = default;

  std::filesystem::path folder_;  ///< Empty until it is known what was there before.
  std::vector<std::filesystem::path> there_before_;
  std::vector<std::filesystem::path> made_;  ///< The folder and its parents, innermost first.
  bool kept_ = false;
};

/// Makes the settings, the master key, the store and the owner's token. Settings or a key that are
/// there already are used as they are. An empty `master_key` means the data folder's own.
[[nodiscard]] base::Result<> initialize(const std::filesystem::path& folder, Ports ports,
                                        const std::filesystem::path& master_key);

/// Adds an owner's token to a store that is not being served, and writes it to admin.token.
[[nodiscard]] base::Result<> issue_owner_token(const std::filesystem::path& folder,
                                               std::string_view name);

/// Empty unless the folder is on tmpfs or the like.
[[nodiscard]] std::optional<std::string> warning_if_in_memory(const std::filesystem::path& folder);

enum class TokenFrom {
  environment_or_file,  ///< HOLDFAST_TOKEN, or else admin.token.
  file,
};

[[nodiscard]] base::Result<ApiClient> connect_to_server(const std::filesystem::path& folder,
                                                        TokenFrom source);

}  // namespace app
