#pragma once

namespace base {

[[noreturn]] void broken_invariant(const char* what, const char* file, int line);

/// Stops the process, in release builds too. Nothing that a peer sends may be able to fail it.
inline void invariant(bool holds, const char* what, const char* file = __builtin_FILE(),
                      int line = __builtin_LINE()) {
  if (!holds) [[unlikely]] {
    broken_invariant(what, file, line);
  }
}

}  // namespace base
