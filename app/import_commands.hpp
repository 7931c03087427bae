#pragma once

#include <filesystem>
#include <string>

#include "app/command.hpp"

namespace app {

class ApiClient;

struct ImportOptions : FolderOptions {
  std::filesystem::path file;  ///< `-` is standard input.
  bool dry_run = false;
  std::string decimal_mark;  ///< `point` or `comma`, also as the mark itself. May be empty.
  std::string date_order;    ///< `dmy` or `mdy`, for holds only. May be empty.
};

[[nodiscard]] base::Result<std::string> read_input(const ImportOptions& options,
                                                   const Streams& streams,
                                                   std::size_t max_file_bytes);

[[nodiscard]] ExitStatus cards_import(const ImportOptions& options, ApiClient& api,
                                      const Streams& streams);
[[nodiscard]] ExitStatus holds_import(const ImportOptions& options, ApiClient& api,
                                      const Streams& streams);

}  // namespace app
