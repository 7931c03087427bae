#pragma once

#include <filesystem>
#include <vector>

#include "store/offline.hpp"

// A backup is a folder: the state, the journal, the TOML files of the data folder, and last a
// manifest. It has no key and no token. Either call leaves nothing behind if it fails.
namespace app {

/// The one place in a data folder where a backup may go: a cluster's node sends it to another.
[[nodiscard]] inline std::filesystem::path outgoing_seed_in(const std::filesystem::path& folder) {
  return folder / "seed.outgoing";
}

struct Backup {
  store::Head head;
  std::vector<base::Error> left_out;  ///< Places that could not be searched for settings.
  base::Result<> settings;            ///< A fault in these is no reason to lose the books' copy.
};

/// The server may be running. `target` must be empty or not exist, and lie in no data folder or
/// backup.
[[nodiscard]] base::Result<Backup> write_backup(const std::filesystem::path& folder,
                                                const std::filesystem::path& target);

struct Restored {
  store::Head head;                   ///< Of the backup.
  std::filesystem::path missing_key;  ///< Where the master key must go, unless it is there.
  bool key_in_token = false;          ///< Then the missing file is the token's PIN.
  std::vector<base::Error> left_out{};
};

/// The same holds for `folder`. A `master_key` is checked against the data, and copied to
/// where the settings expect it.
[[nodiscard]] base::Result<Restored> restore_backup(const std::filesystem::path& backup,
                                                    const std::filesystem::path& folder,
                                                    const std::filesystem::path& master_key);

}  // namespace app
