#include "base/zone.hpp"

#include <date/tz.h>

namespace base {

Date Zone::date_at(Instant instant) const {
  if (zone_ != nullptr) instant += zone_->get_info(instant).offset;
  return std::chrono::floor<std::chrono::days>(instant);
}

std::optional<Zone> find_zone(std::string_view name) {
  Zone zone;
  if (name == "UTC") return zone;
  try {
    zone.zone_ = date::locate_zone(name);
    static_cast<void>(zone.date_at({}));  // The library reads a zone's file when it is first used.
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return zone;
}

}  // namespace base
