#pragma once

#include <cstddef>
#include <memory>

namespace tables {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

/// Zeroed memory straight from the kernel, on huge pages if it has them. Throws std::bad_alloc.
[[nodiscard]] void* map_pages(std::size_t bytes);
void unmap_pages(void* start, std::size_t bytes);

/// Has the kernel fill in mapped memory on another thread, which changes none of its bytes. A
/// virtual machine may take milliseconds for a huge page, and the writer would stall for each.
class Prefault {
 public:
  Prefault();
  ~Prefault();

  /// The memory must stay mapped until the next call, or the destructor.
  void start(void* memory, std::size_t bytes);

 private:
  struct Thread;
  std::unique_ptr<Thread> thread_;
};

/// Starts to bring a small object into the cache, even one that straddles two lines.
template <class T>
void prefetch_whole(const T* object) {
  if (object == nullptr) return;
  __builtin_prefetch(object);
  __builtin_prefetch(reinterpret_cast<const char*>(object + 1) - 1);
}

/// Puts large blocks on huge pages: looking a card up among millions otherwise misses the TLB as
/// well as the cache.
template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    if (!is_large(count)) return std::allocator<T>().allocate(count);
    return static_cast<T*>(map_pages(count * sizeof(T)));
  }

  void deallocate(T* start, std::size_t count) {
    if (!is_large(count)) return std::allocator<T>().deallocate(start, count);
    unmap_pages(start, count * sizeof(T));
  }

  friend bool operator==(HugePageAllocator, HugePageAllocator) { return true; }

 private:
  static bool is_large(std::size_t count) { return count * sizeof(T) >= huge_page_bytes; }
};

}  // namespace tables
