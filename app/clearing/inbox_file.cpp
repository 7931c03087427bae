#include "app/clearing/inbox_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "hsm/keyring.hpp"

// A sealed file is a row of pieces, each eight digits of length and then an hsm::Sealed. The last
// piece has no bytes in it.
namespace app {
namespace {

constexpr std::size_t inbox_piece_bytes = std::size_t{256} << 10U;
constexpr std::size_t piece_length_digits = 8;

std::string piece_context(std::uint64_t index) {
  return fmt::format("piece {} of a refused clearing file", index);
}

bool write_whole(const base::Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

std::optional<FileStamp> FileStamp::of(const std::filesystem::path& file) {
  struct stat status{};
  if (::lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStamp{status.st_ino, status.st_size,
                   status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

base::Result<InboxFile> InboxFile::open(const std::filesystem::path& file,
                                        const hsm::Keyring& keys) {
  base::Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!opened) return base::file_error(file, "open it");
  return InboxFile(file, std::move(opened), keys);
}

// Linux grants no read lease on a file that is open for writing. A writer who comes while we hold
// one raises a signal, so that is first changed to one that does nothing.
bool InboxFile::has_writer() const {
  if (::fcntl(file_.get(), F_SETSIG, SIGURG) != 0) return false;
  if (::fcntl(file_.get(), F_SETLEASE, F_RDLCK) == 0) {
    ::fcntl(file_.get(), F_SETLEASE, F_UNLCK);
    return false;
  }
  return errno == EAGAIN;
}

base::Result<std::string> InboxFile::read_up_to(std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t got = ::read(file_.get(), &bytes[filled], size - filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return base::file_error(path_, "read it");
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  bytes.resize(filled);
  return bytes;
}

base::Result<std::string> InboxFile::read_sealed() {
  const auto broken = [] {
    return base::fail(base::ErrorCode::invalid_format, "",
                      "it is cut short, or was not sealed by this server");
  };
  const auto digits = read_up_to(piece_length_digits);
  if (!digits) return base::fail(digits);
  const auto length = base::parse_digits(*digits);
  if (!length || *length > 2 * inbox_piece_bytes) return broken();
  const auto piece = read_up_to(*length);
  if (!piece) return base::fail(piece);
  try {
    auto clear = keys_->unseal(piece_context(pieces_++), tables::from_bytes<hsm::Sealed>(*piece));
    if (clear) return clear;
  } catch (const tables::Damaged&) {
    return broken();
  }
  return broken();
}

base::Result<std::string> InboxFile::read() {
  return path_.native().ends_with(sealed_suffix) ? read_sealed() : read_up_to(inbox_piece_bytes);
}

base::Result<> InboxFile::seal_as(const std::filesystem::path& target) {
  const base::Descriptor out(
      ::open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!out) return base::file_error(target, "create it");
  for (std::uint64_t index = 0;; ++index) {
    const auto clear = read_up_to(inbox_piece_bytes);
    if (!clear) return base::fail(clear);
    const std::string piece = tables::to_bytes(keys_->seal(piece_context(index), *clear));
    if (!write_whole(out, fmt::format("{:0{}}{}", piece.size(), piece_length_digits, piece))) {
      return base::file_error(target, "write it");
    }
    if (clear->empty()) break;
  }
  if (::fsync(out.get()) != 0) return base::file_error(target, "sync it");
  return base::sync_path(target.parent_path());
}

}  // namespace app
