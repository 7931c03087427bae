#pragma once

#include <string>

#include "app/command.hpp"

namespace app {

struct SandboxOptions {
  std::string control = "127.0.0.1:8590";
  std::string bank = "127.0.0.1:8591";
  std::string currency = "MZN";
};

/// Plays the outside parties until it is stopped. It keeps nothing on disk.
[[nodiscard]] ExitStatus run_sandbox(const SandboxOptions& options, const Streams& streams);

}  // namespace app
