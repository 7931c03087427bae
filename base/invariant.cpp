#include "base/invariant.hpp"

#include <cstdio>
#include <cstdlib>

namespace base {

void broken_invariant(const char* what, const char* file, int line) {
  std::fprintf(stderr, "holdfast: broken invariant at %s:%d: %s\n", file, line, what);
  std::abort();
}

}  // namespace base
