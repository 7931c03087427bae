#pragma once

#include <cstddef>

namespace base {

/// Starts to bring memory into this core's cache, to be written. What another
/// thread has just used is otherwise fetched from its core a line at a time.
inline void prefetch_to_write(const void* start, std::size_t bytes) {
  constexpr std::size_t line_bytes = 64;
  const auto* const first = static_cast<const char*>(start);
  for (std::size_t at = 0; at < bytes; at += line_bytes) __builtin_prefetch(first + at, 1);
  if (bytes != 0) __builtin_prefetch(first + bytes - 1, 1);
}

}  // namespace base
