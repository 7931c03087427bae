#include "clearing/interchange/tables.hpp"

namespace clearing::interchange {
namespace {

/// Adds field to field. The limit leaves room to add all of a row's sums together.
template <class S>
base::Result<> add_fields(S& sums, const S& more) {
  constexpr std::int64_t max_sum = ledger::max_balance / 4;
  const auto added = std::apply([](auto... each) { return std::array{each...}; }, S::fields(more));
  std::size_t place = 0;
  bool fits = true;
  tables::shape::each_field(sums, [&](std::int64_t& sum) {
    sum += added.at(place++);
    fits = fits && std::abs(sum) <= max_sum;
  });
  if (fits) return {};
  return base::fail(base::ErrorCode::limit_exceeded, "amount", "a month would pass its limit");
}

template <tables::Row R>
R row_or_new(const tables::ResidentTable<R>& table, const tables::KeyOf<R>& id) {
  const R* stored = table.find(id);
  return stored != nullptr ? *stored : R{id};
}

}  // namespace

Tables::Tables(tables::Catalog& catalog)
    : rate_tables(catalog),
      schedule(catalog),
      programs(catalog),
      statements(catalog),
      designators(catalog),
      differences(catalog),
      agreements(catalog),
      earners(catalog),
      rewards(catalog),
      points_entries(catalog) {}

Tables::~Tables() = default;

base::Result<RateTableId> add_rate_table(Tables& own, RateTable table, tables::Step& step) {
  RateSchedule schedule = row_or_new(own.schedule, 0);
  auto& entries = schedule.entries;
  if (entries.size() >= RateSchedule::max_entries) {
    return base::fail(base::ErrorCode::limit_exceeded, "rates",
                      fmt::format("there may be {} rate tables", RateSchedule::max_entries));
  }
  table.id = step.next_id(own.rate_tables);
  table.created = step.now();
  entries.insert(
      std::ranges::upper_bound(entries, table.effective_from, {}, &RateSchedule::Entry::from),
      {table.effective_from, table.id});
  step.put(own.rate_tables, table);
  step.put(own.schedule, schedule);
  return table.id;
}

MonthKey open_month(const Tables& own, const treasury::PoolKey& book, base::Date day) {
  Month month = treasury::billing::month_of(day);
  if (const Agreement* agreement = own.agreements.find(book)) {
    month = std::max(month, month_after(agreement->last_shared));
  }
  return {month, book.tenant, book.currency};
}

base::Result<> add_to_month(Tables& own, const MonthKey& month, const Sums& sums,
                            tables::Step& step) {
  Statement statement = row_or_new(own.statements, month);
  return add_fields(statement.sums, sums).map([&] { step.put(own.statements, statement); });
}

base::Result<> add_to_designator(Tables& own, DesignatorSums added, tables::Step& step) {
  if (own.designators.find(added.id) == nullptr) {
    Statement statement = row_or_new(own.statements, added.id.month);
    if (statement.designators < Statement::max_designators) {
      ++statement.designators;
      step.put(own.statements, statement);
    } else {
      added.id.given = "*";
      if (!added.id.expected.empty()) added.id.expected = "*";
    }
  }
  DesignatorSums row = row_or_new(own.designators, added.id);
  return add_fields(row.sums, added.sums).map([&] { step.put(own.designators, row); });
}

}  // namespace clearing::interchange
