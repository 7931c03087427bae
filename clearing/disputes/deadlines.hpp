#pragma once

#include "clearing/disputes/rows.hpp"

// A deadline is the last day, in UTC, on which its step is in time. Nothing happens by itself when
// one passes.
namespace clearing::disputes {

inline constexpr std::uint16_t usual_answer_days = 30;
inline constexpr std::uint16_t usual_credit_days = 10;
/// After a case is closed, for a refund that only its merchant ties to it.
inline constexpr std::uint16_t usual_refund_days = 120;
inline constexpr std::uint16_t max_period_days = 999;

enum class Awaited : std::uint8_t {
  none = 0,
  chargeback = 1,
  second_presentment = 2,
  answer = 3,
  provisional_credit = 4,
};
[[nodiscard]] std::string_view name_of(Awaited awaited);

struct Deadline {
  Awaited awaited{};
  base::Date date;
};

/// Those that still run, the nearest first.
[[nodiscard]] std::vector<Deadline> deadlines_of(const Dispute& dispute);

[[nodiscard]] inline base::Date day_of(base::Instant instant) {
  return std::chrono::floor<std::chrono::days>(instant);
}
/// The day from which the network counts a record's time limits.
[[nodiscard]] base::Date settled_on(const Record& record, base::Instant now);

[[nodiscard]] Periods periods_of(const Tables& tables, base::TenantId tenant);
/// For `Dispute::status_due`, if it reached its status on that day. None if that has no limit.
[[nodiscard]] base::Date status_due(const Periods& periods, const Dispute& dispute,
                                    base::Date since);
[[nodiscard]] base::Date credit_due(const Periods& periods, base::Date opened);

}  // namespace clearing::disputes
