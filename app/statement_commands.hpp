#pragma once

#include "app/import_commands.hpp"

namespace app {

struct StatementOptions : ImportOptions {
  std::string tenant;    ///< With `currency`, the pool. May be empty.
  std::string currency;  ///< May be empty.
  bool accept_gap = false;
  bool card_float = false;
  bool reveal = false;
};

/// Needs no data folder. A statement that does not add up is shown as such, and is no failure.
[[nodiscard]] ExitStatus statements_inspect(const StatementOptions& options,
                                            const Streams& streams);
[[nodiscard]] ExitStatus statements_import(const StatementOptions& options, ApiClient& api,
                                           const Streams& streams);

}  // namespace app
