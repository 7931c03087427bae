#pragma once

#include <cstdint>
#include <string>

#include "app/command.hpp"

namespace app {

class ApiClient;

/// Each command reads only some of these. Empty or zero means not given.
struct KeyOptions : FolderOptions {
  std::string name;
  std::string usage;
  std::string algorithm;
  std::string check_value;
  std::string kek;
  std::uint32_t version = 0;
  std::uint32_t bits = 0;
  bool force = false;
};

/// Reads components, or with a KEK a key block, from the input.
[[nodiscard]] ExitStatus keys_import(const KeyOptions& options, ApiClient& api,
                                     const Streams& streams);
[[nodiscard]] ExitStatus keys_generate(const KeyOptions& options, ApiClient& api,
                                       const Streams& streams);
[[nodiscard]] ExitStatus keys_list(const KeyOptions& options, ApiClient& api,
                                   const Streams& streams);
[[nodiscard]] ExitStatus keys_show(const KeyOptions& options, ApiClient& api,
                                   const Streams& streams);
[[nodiscard]] ExitStatus keys_retire(const KeyOptions& options, ApiClient& api,
                                     const Streams& streams);
[[nodiscard]] ExitStatus keys_export(const KeyOptions& options, ApiClient& api,
                                     const Streams& streams);
[[nodiscard]] ExitStatus keys_rotate_master(const KeyOptions& options, ApiClient& api,
                                            const Streams& streams);

struct CalcOptions {};

/// Answers every line that is not blank, and fails at the end if one was bad.
[[nodiscard]] ExitStatus hsm_calc(const CalcOptions& options, const Streams& streams);

}  // namespace app
