#include "tables/huge_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <system_error>
#include <thread>

namespace tables {
namespace {

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

constexpr std::size_t page_bytes = 65536;  // A multiple of every page size that Linux uses.

}  // namespace

void* map_pages(std::size_t bytes) {
  bytes = round_up(bytes, page_bytes);
  // A huge page needs an aligned address, so map more than is asked and give the ends back.
  void* const mapped = ::mmap(nullptr, bytes + huge_page_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = round_up(address, huge_page_bytes) - address;
  char* const start = static_cast<char*>(mapped) + lead;
  if (lead > 0) ::munmap(mapped, lead);
  ::munmap(start + bytes, huge_page_bytes - lead);
  ::madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

void unmap_pages(void* start, std::size_t bytes) { ::munmap(start, round_up(bytes, page_bytes)); }

struct Prefault::Thread {
  std::jthread running;
};

Prefault::Prefault() = default;
Prefault::~Prefault() = default;

void Prefault::start(void* memory, std::size_t bytes) {
  const auto fill = [memory, bytes] {
    // A page at a time, since each call keeps other threads from mapping memory.
    for (std::size_t done = 0; done < bytes; done += huge_page_bytes) {
      ::madvise(static_cast<char*>(memory) + done, std::min(huge_page_bytes, bytes - done),
                MADV_POPULATE_WRITE);
    }
  };
  try {
    thread_ = std::make_unique<Thread>(std::jthread(fill));
  } catch (const std::system_error&) {
    thread_.reset();  // With no thread to spare, the memory is filled in when it is used.
  }
}

}  // namespace tables
