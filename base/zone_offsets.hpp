#pragma once

#include <vector>

#include "base/time.hpp"

namespace base {

/// From `since` on, a zone's clocks are this far ahead of UTC.
struct ZoneOffset {
  Instant since;
  std::chrono::seconds offset{};
};

/// A zone's offsets, oldest first, from `from` or earlier to about `until`.
/// Empty for a name that `find_zone` does not know. It may read the disk.
[[nodiscard]] std::vector<ZoneOffset> offsets_of(std::string_view zone, Instant from,
                                                 Instant until);

}  // namespace base
