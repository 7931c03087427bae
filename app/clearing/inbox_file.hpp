#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/file.hpp"

namespace hsm {
class Keyring;
}

namespace app {

/// What shows that a file has changed.
struct FileStamp {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed_ns = 0;

  /// Empty for anything but a regular file. It follows no link.
  [[nodiscard]] static std::optional<FileStamp> of(const std::filesystem::path& file);
  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

/// Reads a file of the watched folder. One whose name ends in `sealed_suffix` was refused earlier,
/// and reads as it was before it was sealed.
class InboxFile {
 public:
  static constexpr std::string_view sealed_suffix = ".sealed";

  /// The keys must outlive it.
  [[nodiscard]] static base::Result<InboxFile> open(const std::filesystem::path& file,
                                                    const hsm::Keyring& keys);

  /// False also where the system does not tell, as for a file of another user's.
  [[nodiscard]] bool has_writer() const;
  /// The next bytes, and none at the end.
  [[nodiscard]] base::Result<std::string> read();
  /// Writes the rest, encrypted, to a new file, and syncs that.
  [[nodiscard]] base::Result<> seal_as(const std::filesystem::path& target);

 private:
  InboxFile(std::filesystem::path path, base::Descriptor file, const hsm::Keyring& keys)
      : path_(std::move(path)), file_(std::move(file)), keys_(&keys) {}

  [[nodiscard]] base::Result<std::string> read_up_to(std::size_t size);
  [[nodiscard]] base::Result<std::string> read_sealed();

  std::filesystem::path path_;
  base::Descriptor file_;
  const hsm::Keyring* keys_;
  std::uint64_t pieces_ = 0;
};

}  // namespace app
