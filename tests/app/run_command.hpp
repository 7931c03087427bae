#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "app/command_line.hpp"

namespace app {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs `holdfast ARGUMENTS...` in this process.
inline Outcome run_command(std::vector<std::string> arguments, const std::string& input = "") {
  std::istringstream in(input);
  std::ostringstream out;
  std::ostringstream err;
  const ExitStatus status = run_command_line(std::move(arguments), {in, out, err});
  return {static_cast<int>(status), out.str(), err.str()};
}

}  // namespace app
