#pragma once

#include <map>

#include "app/command.hpp"

namespace app {

struct ClearingInspectOptions {
  std::filesystem::path file;  ///< "-" is standard input.
  std::filesystem::path mapping;
  std::map<std::string, std::string> form;  ///< For `clearing::ReadOptions::set`; empty is unset.
  bool json = false;
  bool reveal = false;
};

/// Shows every record that can be read, and fails if the file would be refused.
ExitStatus clearing_inspect(const ClearingInspectOptions& options, const Streams& streams);

}  // namespace app
