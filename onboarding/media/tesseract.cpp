#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "base/file.hpp"
#include "onboarding/media/file_type.hpp"
#include "onboarding/media/id_reader.hpp"

namespace onboarding {
namespace {

constexpr rlim_t reader_memory_bytes = rlim_t{1536} << 20U;
constexpr rlim_t reader_cpu_seconds = 20;
constexpr std::chrono::seconds reader_patience{60};
constexpr std::size_t max_reader_output_bytes = std::size_t{64} << 10U;

using ReaderClock = std::chrono::steady_clock;

std::vector<char*> null_ended(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

/// Little of ours, which may hold secrets.
std::vector<std::string> reader_environment() {
  std::vector<std::string> kept = {"OMP_THREAD_LIMIT=1"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("PATH=") || text.starts_with("TESSDATA_PREFIX=")) kept.emplace_back(text);
  }
  return kept;
}

/// With `socket` as its input and output. Unlike fork, this copies nothing of a large server.
std::optional<pid_t> spawn_reader(std::vector<std::string> command, int socket) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, socket, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  std::vector<std::string> environment = reader_environment();
  pid_t process = 0;
  const int error = ::posix_spawnp(&process, command.front().c_str(), &files, nullptr,
                                   null_ended(command).data(), null_ended(environment).data());
  ::posix_spawn_file_actions_destroy(&files);
  return error == 0 ? std::optional(process) : std::nullopt;
}

bool limit_reader(pid_t process) {
  const auto limit = [&](auto resource, rlim_t most) {
    rlimit bounds{};
    if (::prlimit(process, resource, nullptr, &bounds) != 0) return false;
    bounds.rlim_cur = bounds.rlim_max = std::min(most, bounds.rlim_max);
    return ::prlimit(process, resource, &bounds, nullptr) == 0;
  };
  return limit(RLIMIT_AS, reader_memory_bytes) && limit(RLIMIT_CPU, reader_cpu_seconds) &&
         limit(RLIMIT_FSIZE, 0) && limit(RLIMIT_CORE, 0);
}

/// Sends all of `input` and reads to the end. Empty if that is too slow or too long.
std::optional<std::string> talk_to_reader(int socket, std::string_view input,
                                          ReaderClock::time_point deadline) {
  std::string output;
  while (output.size() <= max_reader_output_bytes) {
    if (input.empty()) ::shutdown(socket, SHUT_WR);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - ReaderClock::now());
    if (left.count() <= 0) break;
    pollfd ready{socket, static_cast<short>(input.empty() ? POLLIN : POLLIN | POLLOUT), 0};
    if (::poll(&ready, 1, static_cast<int>(left.count())) <= 0) continue;
    if (!input.empty()) {
      const ssize_t sent = ::send(socket, input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
    }
    std::array<char, 4096> room{};
    const ssize_t got = ::recv(socket, room.data(), room.size(), MSG_DONTWAIT);
    if (got == 0) return output;
    if (got > 0) output.append(room.data(), static_cast<std::size_t>(got));
    if (got < 0 && errno != EAGAIN) break;
  }
  return std::nullopt;
}

/// Whether it ended well. It is killed at the deadline.
bool reap_reader(pid_t process, ReaderClock::time_point deadline) {
  int status = -1;
  while (::waitpid(process, &status, WNOHANG) == 0) {
    if (ReaderClock::now() >= deadline) ::kill(process, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return status == 0;
}

std::optional<std::string> run_reader(std::vector<std::string> command, std::string_view input,
                                      ReaderClock::time_point deadline) {
  // A socket, because writing to a pipe whose reader has died raises SIGPIPE.
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return std::nullopt;
  const base::Descriptor ours(ends[0]);
  const auto process = spawn_reader(std::move(command), base::Descriptor(ends[1]).get());
  if (!process) return std::nullopt;
  // The limits are in place before it sees a byte of the image.
  auto output = limit_reader(*process) ? talk_to_reader(ours.get(), input, deadline) : std::nullopt;
  if (!reap_reader(*process, output ? deadline : ReaderClock::now())) return std::nullopt;
  return output;
}

std::vector<std::string> reading_command(const std::string& program, Layout layout) {
  // Mode 1 finds which way is up from the letters, so it needs no EXIF.
  std::vector<std::string> command = {
      program, "stdin", "stdout", "-l", "por", "--psm", layout == Layout::any_way_up ? "1" : "6"};
  for (const char* setting : {
           "min_characters_to_try=20",  // A card has few letters to tell that from,
           "min_orientation_margin=1",  // and capitals leave more doubt than prose.
           "thresholding_method=2",     // Sauvola's, which copes with a shadow across the card.
           "textord_old_baselines=0",   // The default loses dates whose slashes hang low.
       }) {
    command.insert(command.end(), {"-c", setting});
  }
  return command;
}

}  // namespace

base::Result<std::string> read_text(const std::string& tesseract_program, std::string_view image,
                                    Layout layout) {
  // Tesseract takes any input that is not an image for a list of files and URLs to open.
  const FileType type = identify_file(image).value_or(FileType::none);
  if (type != FileType::png && type != FileType::jpeg) {
    return base::fail(base::ErrorCode::invalid_value, "file", "must be a whole PNG or JPEG");
  }
  auto text = run_reader(reading_command(tesseract_program, layout), image,
                         ReaderClock::now() + reader_patience);
  if (text) return std::move(*text);
  const auto languages =
      run_reader({tesseract_program, "--list-langs"}, "", ReaderClock::now() + reader_patience / 6);
  if (!languages || languages->find("\npor\n") == std::string::npos) {
    return base::fail(base::ErrorCode::unavailable, tesseract_program,
                      "is not installed with its Portuguese data");
  }
  return base::fail(base::ErrorCode::invalid_value, "file", "the picture could not be read");
}

}  // namespace onboarding
