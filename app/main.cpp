#include <sys/resource.h>

#include <exception>
#include <iostream>

#include "app/command_line.hpp"
#include "store/offline.hpp"

int main(int argc, char** argv) {
  // A core dump would put card numbers and keys on the disk.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  store::report_crashes_as_damage();
  const app::Streams streams{std::cin, std::cout, std::cerr};
  try {
    return static_cast<int>(app::run_command_line({argv + 1, argv + argc}, streams));
  } catch (const std::exception& error) {
    return static_cast<int>(app::report(streams, {.message = error.what()}));
  }
}
