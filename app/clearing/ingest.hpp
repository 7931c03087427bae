#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "app/command.hpp"

namespace app {

class ApiClient;

struct IngestOptions : FolderOptions {
  std::filesystem::path file;     ///< `-` is standard input.
  std::filesystem::path mapping;  ///< May be empty.
  bool allow_test = false;
  bool dry_run = false;
  /// By the names that clearing::ReadOptions::set takes. An empty one is not given.
  std::map<std::string, std::string> reading;
};

[[nodiscard]] ExitStatus clearing_ingest(const IngestOptions& options, ApiClient& api,
                                         const Streams& streams);

}  // namespace app
