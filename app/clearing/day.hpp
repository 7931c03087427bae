#pragma once

#include "app/api_client.hpp"
#include "app/command.hpp"

namespace app {

struct DayOptions : FolderOptions {
  std::string date;    ///< Or "today". Empty for the last day that has ended.
  std::string tenant;  ///< Empty for all of them, and the platform.
  bool force = false;
  bool dry_run = false;
  bool csv = false;
};

/// Lists what is missing, closes the day, and prints its totals by general-ledger code. A dry run
/// only lists, and fails if the close would.
[[nodiscard]] ExitStatus day_close(const DayOptions& options, ApiClient& api,
                                   const Streams& streams);

}  // namespace app
