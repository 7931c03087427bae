#pragma once

#include <span>

#include "base/zone_offsets.hpp"
#include "ledger/ledger.hpp"

// When a tenant's business dates change. A date never goes back.
namespace ledger {

/// How far ahead a zone's changes are worked out. After that its last offset stays.
inline constexpr std::chrono::years calendar_reach{50};

/// For `calendar_for`. It may read the disk, so call it off the writer.
[[nodiscard]] std::vector<base::ZoneOffset> offsets_ahead(std::string_view zone, base::Instant now);

/// A day ends at the cut-off that is nearest to its midnight: 17:00 on that day, and 02:00 on the
/// next. Pure.
[[nodiscard]] BusinessCalendar calendar_for(base::TenantId tenant,
                                            std::span<const base::ZoneOffset> offsets,
                                            std::chrono::minutes cut_off);

/// For a tenant that may have posted. If the new calendar makes today an earlier date, the present
/// one lasts longer instead.
void change_calendar(Tables& tables, BusinessCalendar calendar, tables::Step& step);

/// From now on nothing posts to this date, or to an earlier one.
void end_business_date(Tables& tables, base::TenantId tenant, base::Date date, tables::Step& step);

/// By the clock alone, even if that date has been ended early.
[[nodiscard]] base::Date date_by_clock(BusinessCalendar calendar, base::Instant at);

}  // namespace ledger
