#pragma once

#include <string>

#include "app/command.hpp"

namespace app {

class ApiClient;

struct WatchOptions : FolderOptions {
  std::string link;
};

[[nodiscard]] ExitStatus links_list(const FolderOptions& options, ApiClient& api,
                                    const Streams& streams);
/// Runs until the server stops or the user interrupts it.
[[nodiscard]] ExitStatus links_watch(const WatchOptions& options, ApiClient& api,
                                     const Streams& streams);

}  // namespace app
