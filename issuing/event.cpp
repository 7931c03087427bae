#include "issuing/event.hpp"

#include "base/names.hpp"

namespace issuing {

std::string_view name_of(EventType type) {
  switch (type) {
    case EventType::authorization: return "authorization";
    case EventType::increment: return "increment";
    case EventType::replacement: return "replacement";
    case EventType::financial: return "financial";
    case EventType::inquiry: return "inquiry";
    case EventType::advice: return "advice";
    case EventType::completion: return "completion";
    case EventType::reversal: return "reversal";
    case EventType::expiry: return "expiry";
    case EventType::import: return "import";
    case EventType::release: return "release";
    case EventType::clearing: return "clearing";
    case EventType::clearing_reversal: return "clearing_reversal";
    case EventType::none: break;
  }
  return "unknown";
}

std::string_view name_of(Status status) {
  switch (status) {
    case Status::declined: return "declined";
    case Status::pending: return "pending";
    case Status::posted: return "posted";
    case Status::reversed: return "reversed";
    case Status::expired: return "expired";
    case Status::closed: return "closed";
    case Status::none: break;
  }
  return "unknown";
}

std::string_view name_of(Ruling ruling) {
  return base::name_among(
      {"none", "approved", "declined", "approved_by_default", "declined_by_default"}, ruling);
}

}  // namespace issuing
