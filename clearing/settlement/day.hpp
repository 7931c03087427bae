#pragma once

#include <map>

#include "clearing/settlement/tables.hpp"

// Closing a business date: end it on the writer (ledger::end_business_date), read its lines from a
// later snapshot, and freeze those. Nothing can post to it in between, so a close that is cut short
// may simply be made again.
namespace clearing::settlement {

/// Whose books: tenants, and none for the platform's.
using Books = std::vector<base::TenantId>;

/// That tenant's or, with none, the platform's and every tenant's.
[[nodiscard]] Books books_of(const tables::Reader& stored, base::TenantId only);

/// The latest date that has begun, by the clock, in all of these books.
[[nodiscard]] base::Date today_in(const tables::Reader& stored, const Books& books,
                                  base::Instant now);

/// It reads every account, and the postings since shortly before that date. It fails only if a sum
/// does not fit in 64 bits.
[[nodiscard]] base::Result<std::map<base::TenantId, std::vector<DayLine>>> lines_of_day(
    const tables::Reader& stored, const Books& books, base::Date date);

inline constexpr std::size_t max_missing_kept = 200;

/// What is missing for that date in these books, with what stops a close first. Files and
/// settlements are shared, so they have no tenant.
[[nodiscard]] std::vector<Missing> find_missing(const tables::Reader& stored, const Books& books,
                                                base::Date date);

/// Keeps the day with what was missing for its tenant, unless it has been closed before.
void freeze(Tables& tables, ClosedDay day, std::span<const Missing> missing, tables::Step& step);

/// Lines with the same code and currency, added up. A role with no code stays by itself.
struct CodeTotal {
  std::string code;
  std::vector<ledger::Role> roles;
  DayLine sum;
};
/// By currency and code.
[[nodiscard]] std::vector<CodeTotal> totals_by_code(const ClosedDay& day, const LedgerCodes& codes);

/// Holds each closed day against the postings.
void verify_days(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing::settlement
