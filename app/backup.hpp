#pragma once

#include <filesystem>

#include "store/offline.hpp"

// A backup is a folder: the state, the journal, the TOML files beside them, and last a manifest.
// It has no key and no token. Either call leaves nothing behind if it fails.
namespace app {

/// Fails for a target that would be lost with a data folder or another backup. `may_be_inside`
/// allows one at the top of such a folder, but not among its own files.
[[nodiscard]] base::Result<> check_backup_place(const std::filesystem::path& target,
                                                bool may_be_inside);

/// The server may be running. `target` must be empty or not exist.
[[nodiscard]] base::Result<store::Head> write_backup(const std::filesystem::path& folder,
                                                     const std::filesystem::path& target);

struct Restored {
  store::Head head;                   ///< Of the backup.
  std::filesystem::path missing_key;  ///< Where the master key must go, unless it is there.
  bool key_in_token = false;          ///< Then the missing file is the token's PIN.
};

/// `folder` must be empty or not exist. A `master_key` is checked against the data, and copied to
/// where the settings expect it.
[[nodiscard]] base::Result<Restored> restore_backup(const std::filesystem::path& backup,
                                                    const std::filesystem::path& folder,
                                                    const std::filesystem::path& master_key);

}  // namespace app
