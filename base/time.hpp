#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace base {

using Instant = std::chrono::sys_time<std::chrono::microseconds>;
using Date = std::chrono::sys_days;

/// For the edges only: deciding code is given its time.
[[nodiscard]] Instant wall_clock();

/// RFC 3339 in UTC, such as 2026-03-14T10:15:18.000000Z.
[[nodiscard]] std::string format_instant(Instant instant);
/// Such as 2026-03-14.
[[nodiscard]] std::string format_date(Date date);

/// YYMMDDhhmmss in UTC, as card networks write it.
[[nodiscard]] std::string format_stamp(Instant instant);

/// Takes a date, year first, with an optional time and an optional offset; UTC if it has none.
[[nodiscard]] std::optional<Instant> parse_instant(std::string_view text);

}  // namespace base
