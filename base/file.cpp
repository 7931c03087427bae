#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace base {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

tl::unexpected<Error> file_error(const std::filesystem::path& path, std::string_view action) {
  const std::error_code cause(errno, std::generic_category());
  const bool missing = cause == std::errc::no_such_file_or_directory;
  return fail(missing ? ErrorCode::not_found : ErrorCode::io, path.string(),
              fmt::format("cannot {}: {}", action, cause.message()));
}

Result<std::string> read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return file_error(path, "open it");
  std::string content;
  std::array<char, 65536> chunk{};
  for (;;) {
    const ssize_t got = ::read(file.get(), chunk.data(), chunk.size());
    if (got == 0) return content;
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return file_error(path, "read it");
    content.append(chunk.data(), static_cast<std::size_t>(got));
    if (content.size() > max_bytes) {
      return fail(ErrorCode::limit_exceeded, path.string(),
                  fmt::format("the file is larger than the limit of {} bytes", max_bytes));
    }
  }
}

Result<> create_private_file(const std::filesystem::path& path, std::string_view content) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return file_error(path, "create it");
  while (!content.empty()) {
    const ssize_t written = ::write(file.get(), content.data(), content.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return file_error(path, "write it");
    content.remove_prefix(static_cast<std::size_t>(written));
  }
  if (::fsync(file.get()) != 0) return file_error(path, "sync it");
  return sync_path(std::filesystem::absolute(path).parent_path());
}

Result<> sync_path(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::fsync(file.get()) != 0) return file_error(path, "sync it");
  return {};
}

}  // namespace base
