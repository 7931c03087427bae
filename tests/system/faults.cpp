// Preloaded into the real binary, to make its disk and its clock misbehave. A test steers it
// through the file named in FAULTS_FILE: a Fault, the seconds to add to the wall clock, and a count
// of syncs that it has stalled, each as a native 64-bit integer.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

enum Fault : std::int64_t { none, stall_sync, fail_sync, stall_write, fail_write, no_space };

struct Controls {
  std::atomic<Fault> fault;
  std::atomic<std::int64_t> clock_offset;
  std::atomic<std::int64_t> stalls;
};

Controls* controls = nullptr;

[[gnu::constructor]] void map_controls() {
  const int file = ::open(::secure_getenv("FAULTS_FILE"), O_RDWR | O_CLOEXEC);
  controls = static_cast<Controls*>(
      ::mmap(nullptr, sizeof(Controls), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
}

bool is_journal(int file) {
  std::array<char, 64> link{};
  std::array<char, 4096> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", file);
  return ::readlink(link.data(), path.data(), path.size() - 1) > 0 &&
         std::strstr(path.data(), "/journal/") != nullptr;
}

bool fails(int file, Fault stall, Fault fail) {
  if (controls->fault == none || !is_journal(file)) return false;
  if (controls->fault == stall) ++controls->stalls;
  while (controls->fault == stall) ::usleep(1000);
  errno = EIO;
  return controls->fault == fail;
}

}  // namespace

extern "C" int fdatasync(int file) {
  return fails(file, stall_sync, fail_sync) ? -1 : static_cast<int>(::syscall(SYS_fdatasync, file));
}

extern "C" ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  if (fails(file, stall_write, fail_write)) return -1;
  return ::syscall(SYS_pwrite64, file, bytes, size, offset);
}

extern "C" int fstatvfs(int file, struct statvfs* disk) noexcept {
  struct statfs real{};
  if (::syscall(SYS_fstatfs, file, &real) != 0) return -1;
  *disk = {.f_frsize = static_cast<unsigned long>(real.f_frsize),
           .f_blocks = real.f_blocks,
           .f_bavail = controls->fault == no_space ? 1 : real.f_bavail};
  return 0;
}

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto status = static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
  if (clock == CLOCK_REALTIME && controls != nullptr) time->tv_sec += controls->clock_offset;
  return status;
}
