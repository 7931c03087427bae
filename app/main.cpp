#include <exception>
#include <iostream>

#include "app/command_line.hpp"

int main(int argc, char** argv) {
  const app::Streams streams{std::cin, std::cout, std::cerr};
  try {
    return static_cast<int>(app::run_command_line({argv + 1, argv + argc}, streams));
  } catch (const std::exception& error) {
    return static_cast<int>(app::report(streams, {.message = error.what()}));
  }
}
