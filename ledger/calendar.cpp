#include "ledger/calendar.hpp"

namespace ledger {
namespace {

BusinessCalendar calendar_of(const Tables& tables, base::TenantId tenant) {
  const BusinessCalendar* stored = tables.calendars.find(tenant);
  return stored != nullptr ? *stored : BusinessCalendar{tenant};
}

std::vector<BusinessCalendar::Period> periods_of(std::span<const base::ZoneOffset> offsets,
                                                 std::chrono::minutes cut_off) {
  using namespace std::chrono;
  const minutes lead = cut_off >= hours(12) ? days(1) - cut_off : -cut_off;
  std::vector<BusinessCalendar::Period> periods;
  for (const auto& [since, offset] : offsets) {
    const seconds shift = offset + lead;
    base::Instant start;
    if (!periods.empty()) {
      // Clocks that go back across the cut-off show it twice, and only the first time counts.
      const base::Date reached =
          floor<days>(since - microseconds(1) + seconds(periods.back().shift_seconds));
      start = std::max<base::Instant>(since, reached - shift);
    }
    periods.push_back({start, static_cast<std::int32_t>(shift.count())});
  }
  return periods;
}

}  // namespace

std::vector<base::ZoneOffset> offsets_ahead(std::string_view zone, base::Instant now) {
  // From a little earlier, in case the clocks have only just gone back.
  return base::offsets_of(zone, now - std::chrono::days(2), now + calendar_reach);
}

BusinessCalendar calendar_for(base::TenantId tenant, std::span<const base::ZoneOffset> offsets,
                              std::chrono::minutes cut_off) {
  return {tenant, periods_of(offsets, cut_off), static_cast<std::uint16_t>(cut_off.count())};
}

void change_calendar(Tables& tables, BusinessCalendar calendar, tables::Step& step) {
  calendar.first_open = business_date(tables, calendar.id, step.now());
  step.put(tables.calendars, calendar);
}

void end_business_date(Tables& tables, base::TenantId tenant, base::Date date, tables::Step& step) {
  BusinessCalendar calendar = calendar_of(tables, tenant);
  if (calendar.first_open > date) return;
  calendar.first_open = date + std::chrono::days(1);
  step.put(tables.calendars, calendar);
}

base::Date date_by_clock(BusinessCalendar calendar, base::Instant at) {
  calendar.first_open = {};
  return business_date(calendar, at);
}

}  // namespace ledger
