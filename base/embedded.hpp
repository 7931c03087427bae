#pragma once

#include <span>
#include <string_view>

namespace base {

/// A file that the build put into the binary; see cmake/embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

}  // namespace base
