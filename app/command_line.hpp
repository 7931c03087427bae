#pragma once

#include <string>
#include <vector>

#include "app/command.hpp"

namespace app {

/// Runs the command that `arguments` name. They do not include the program's own name.
[[nodiscard]] ExitStatus run_command_line(std::vector<std::string> arguments,
                                          const Streams& streams);

}  // namespace app
