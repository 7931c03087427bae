#include "base/zone_offsets.hpp"

#include <date/tz.h>

#include "base/zone.hpp"

namespace base {
namespace {

/// Zone files list a standing rule's changes up to this year, and the library reads no further.
constexpr std::chrono::year last_listed{2037};

Date first_of_march(std::chrono::year year) { return year / std::chrono::March / 1; }

/// Such a rule names weekdays of months, so a year repeats one whose March began on the same day.
void repeat_rule(const date::time_zone& rules, Instant until, std::vector<ZoneOffset>& offsets) {
  using std::chrono::weekday;
  using std::chrono::years;
  for (auto year = last_listed + years(1); first_of_march(year) < until; ++year) {
    auto model = last_listed;
    while (weekday(first_of_march(model)) != weekday(first_of_march(year))) --model;
    const Date end = first_of_march(model + years(1));
    for (auto at = rules.get_info(first_of_march(model)).end; at < end;) {
      const date::sys_info period = rules.get_info(at);
      offsets.push_back({at + (first_of_march(year) - first_of_march(model)), period.offset});
      at = period.end;
    }
  }
}

}  // namespace

std::vector<ZoneOffset> offsets_of(std::string_view zone, Instant from, Instant until) {
  if (zone == "UTC") return {{from}};
  if (!find_zone(zone)) return {};
  const date::time_zone* rules = date::locate_zone(zone);
  std::vector<ZoneOffset> offsets;
  const auto end = std::chrono::ceil<std::chrono::seconds>(until);
  const Instant first = std::min<Instant>(from, first_of_march(last_listed));
  for (auto at = std::chrono::floor<std::chrono::seconds>(first); at < end;) {
    const date::sys_info period = rules->get_info(at);
    offsets.push_back({at, period.offset});
    at = period.end;
  }
  const Instant last_change = rules->get_info(end).begin;
  if (last_change >= first_of_march(last_listed) &&
      last_change < first_of_march(last_listed + std::chrono::years(1))) {
    repeat_rule(*rules, until, offsets);
  }
  return offsets;
}

}  // namespace base
