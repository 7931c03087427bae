#include <sys/resource.h>

#include <cstdlib>
#include <exception>
#include <iostream>

#include "app/command_line.hpp"
#include "hsm/device.hpp"
#include "store/offline.hpp"

int main(int argc, char** argv) {
  // A core dump would put card numbers and keys on the disk.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  store::report_crashes_as_damage();
  const app::Streams streams{std::cin, std::cout, std::cerr};
  app::ExitStatus status{};
  try {
    status = app::run_command_line({argv + 1, argv + argc}, streams);
  } catch (const std::exception& error) {
    status = app::report(streams, {.message = error.what()});
  }
  if (!hsm::has_abandoned_thread()) return static_cast<int>(status);
  std::cout.flush();
  std::_Exit(static_cast<int>(status));
}
