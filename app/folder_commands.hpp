#pragma once

#include <vector>

#include "app/command.hpp"

// Commands that work on a data folder's files, not through its server.
namespace app {

struct InitOptions : FolderOptions {
  std::filesystem::path master_key;  ///< Empty keeps it in the data folder.
};

struct VerifyOptions : FolderOptions {
  std::vector<std::filesystem::path> archives;  ///< Oldest first.
};

struct ArchiveOptions : FolderOptions {
  std::filesystem::path archive;
};

struct BackupOptions : FolderOptions {
  std::filesystem::path backup;
};

struct RestoreOptions : BackupOptions {
  std::filesystem::path master_key;
};

[[nodiscard]] ExitStatus init(const InitOptions& options, const Streams& streams);
[[nodiscard]] ExitStatus verify(const VerifyOptions& options, const Streams& streams);
[[nodiscard]] ExitStatus archive(const ArchiveOptions& options, const Streams& streams);
[[nodiscard]] ExitStatus backup(const BackupOptions& options, const Streams& streams);
[[nodiscard]] ExitStatus restore(const RestoreOptions& options, const Streams& streams);
[[nodiscard]] ExitStatus reset_token(const FolderOptions& options, const Streams& streams);

}  // namespace app
