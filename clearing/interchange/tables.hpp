#pragma once

#include "clearing/interchange/reward_rows.hpp"
#include "clearing/tables.hpp"

// If a call fails, the caller must undo the step. An error names the field as the API does.
namespace clearing::interchange {

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  tables::Table<RateTable> rate_tables;
  tables::Table<RateSchedule> schedule;
  tables::Table<ProgramProfile> programs;
  tables::Table<Statement> statements;
  tables::Table<DesignatorSums> designators;
  tables::Table<Difference> differences;
  tables::Table<Agreement> agreements;
  tables::Table<Earner> earners;
  tables::Table<Reward> rewards;
  tables::Table<PointsEntry> points_entries;
};

/// `id` and `created` are ignored.
[[nodiscard]] base::Result<RateTableId> add_rate_table(Tables& own, RateTable table,
                                                       tables::Step& step);

/// Where a sum of that day goes: its month or, if that is shared already, the first that is not.
[[nodiscard]] MonthKey open_month(const Tables& own, const treasury::PoolKey& book, base::Date day);

/// Both fail only at a sum's limit.
[[nodiscard]] base::Result<> add_to_month(Tables& own, const MonthKey& month, const Sums& sums,
                                          tables::Step& step);
/// Pairs past `Statement::max_designators` are summed under the designator "*".
[[nodiscard]] base::Result<> add_to_designator(Tables& own, DesignatorSums added,
                                               tables::Step& step);

/// Checks the months against the records, the shares against their transfers, and the rewards
/// against both.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing::interchange
