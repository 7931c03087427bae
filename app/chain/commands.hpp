#pragma once

#include <string>

#include "app/command.hpp"

namespace app {

class ApiClient;

struct ChainOptions : FolderOptions {
  std::string name;  ///< Empty for all, or for the only one if the command changes something.
  bool no_wait = false;
};

/// Makes the keys, waits until they have gas, deploys, and waits until cards can be approved. It
/// can be run again, and goes on from where it was.
[[nodiscard]] ExitStatus chain_deploy(const ChainOptions& options, ApiClient& api,
                                      const Streams& streams);
[[nodiscard]] ExitStatus chain_status(const ChainOptions& options, ApiClient& api,
                                      const Streams& streams);
/// Fails if a chain and the ledger disagree.
[[nodiscard]] ExitStatus chain_report(const ChainOptions& options, ApiClient& api,
                                      const Streams& streams);
[[nodiscard]] ExitStatus chain_resume(const ChainOptions& options, ApiClient& api,
                                      const Streams& streams);

}  // namespace app
