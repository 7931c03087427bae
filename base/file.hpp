#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace base {

/// An error for the failed system call that set `errno`: "<path>: cannot <action>: <cause>".
[[nodiscard]] tl::unexpected<Error> file_error(const std::filesystem::path& path,
                                               std::string_view action);

/// Reads a whole file or pipe, and refuses one of more than `max_bytes`.
[[nodiscard]] Result<std::string> read_file(const std::filesystem::path& path,
                                            std::size_t max_bytes);

/// Makes a new file that only its owner can read, and syncs it and its folder.
[[nodiscard]] Result<> create_private_file(const std::filesystem::path& path,
                                           std::string_view content);

/// Flushes a file, or a folder's list of names, to the disk.
[[nodiscard]] Result<> sync_path(const std::filesystem::path& path);

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace base
