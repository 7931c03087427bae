#pragma once

#include <filesystem>
#include <iosfwd>

#include "base/result.hpp"

// What all commands share. A command is a function of its options and the streams.
namespace app {

enum class ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

/// Results go to `out`; progress and errors go to `err`.
struct Streams {
  std::istream& in;
  std::ostream& out;
  std::ostream& err;
};

/// For a command that uses a data folder.
struct FolderOptions {
  std::filesystem::path folder = "holdfast-data";
  bool json = false;
};

/// Prints the error, safe for a terminal and with card numbers masked, and returns `status`.
ExitStatus report(const Streams& streams, const base::Error& error,
                  ExitStatus status = ExitStatus::failed);

}  // namespace app
