#pragma once

#include <optional>

#include "base/time.hpp"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming): it is the library's.
}

namespace base {

/// A time zone of the system's tz database. Any thread may use one.
class Zone {
 public:
  /// UTC.
  Zone() = default;

  /// The day that the zone's clocks show at that instant.
  [[nodiscard]] Date date_at(Instant instant) const;

 private:
  friend std::optional<Zone> find_zone(std::string_view name);

  const date::time_zone* zone_ = nullptr;
};

/// By a name such as Africa/Maputo. The first call for a zone reads the disk, and no later use
/// does.
[[nodiscard]] std::optional<Zone> find_zone(std::string_view name);

}  // namespace base
