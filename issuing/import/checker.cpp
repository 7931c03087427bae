#include "issuing/import/checker.hpp"

#include "wallets/wallets.hpp"

namespace issuing::imports {
namespace {

/// A snapshot keeps the state file from reusing pages, so each is short.
constexpr std::uint64_t rows_for_one_snapshot = 4096;

void note_faults(Report& report, std::span<const base::CsvError> faults) {
  report.fault_count += faults.size();
  for (const base::CsvError& fault : faults) {
    if (report.faults.size() < max_listed_faults) report.faults.push_back(fault);
  }
}

/// The optional column, missing from the header, that an unknown name was meant to be.
const base::CsvColumn* meant_by(std::string_view name, const base::CsvReader& reader,
                                std::span<const base::CsvColumn> columns) {
  const auto resembles = [&](std::string_view known) { return is_misspelling(name, known); };
  for (std::size_t place = 0; place < columns.size(); ++place) {
    const base::CsvColumn& column = columns[place];
    if (reader.has_column(place)) continue;
    if (resembles(column.name) || std::ranges::any_of(column.aliases, resembles)) return &column;
  }
  return nullptr;
}

void check_unknown_columns(const base::CsvReader& reader, std::span<const base::CsvColumn> columns,
                           Report& report) {
  for (const base::UnknownCsvColumn& unknown : reader.unknown_columns()) {
    const base::CsvColumn* meant = meant_by(unknown.name, reader, columns);
    if (meant == nullptr) {
      report.ignored_columns.push_back(unknown);
      continue;
    }
    const base::CsvError fault{
        reader.header_line(), std::to_string(unknown.place),
        fmt::format("this looks like a misspelling of the column {}; correct it, or give it a "
                    "different name to have it ignored",
                    meant->name)};
    note_faults(report, {&fault, 1});
  }
}

/// Goes through the rows of a file.
class Passes {
 public:
  using Visit = base::FunctionRef<void(Cells&, const tables::Reader&)>;

  Passes(store::Store& store, base::CsvReader& reader, std::span<const base::CsvColumn> columns,
         Watch watch)
      : store_(store), reader_(reader), columns_(columns), watch_(watch) {}

  /// Returns the number of rows. Faults are noted only if there is a `report`.
  base::Result<std::uint64_t> run(Progress progress, Report* report, Visit visit) {
    reader_.rewind();
    for (bool more = true; more;) {
      if (!watch_(progress)) return cancelled();
      const auto read = store_.read([&](const tables::Reader& stored) {
        const std::uint64_t end = progress.done + rows_for_one_snapshot;
        while (progress.done < end && (more = visit_next(stored, report, visit))) ++progress.done;
      });
      if (!read) return base::fail(read);
      if (progress.done > max_rows) {
        return base::fail(base::ErrorCode::limit_exceeded, "",
                          fmt::format("the file has more than {} rows; split it", max_rows));
      }
    }
    return progress.done;
  }

 private:
  bool visit_next(const tables::Reader& stored, Report* report, Visit visit) {
    const auto next = reader_.next();
    if (!next) return false;
    const auto& row = *next;
    if (!row) {
      if (report != nullptr) note_faults(*report, {&row.error(), 1});
      return true;
    }
    Cells cells(*row, columns_);
    visit(cells, stored);
    if (report != nullptr) note_faults(*report, cells.faults());
    return true;
  }

  store::Store& store_;
  base::CsvReader& reader_;
  std::span<const base::CsvColumn> columns_;
  Watch watch_;
};

base::Result<Plan> check_rows(Passes passes, Checker& checker, Report& report) {
  auto rows = passes.run({Phase::reading}, nullptr,
                         [&](Cells& cells, const tables::Reader&) { checker.learn(cells); });
  if (rows && checker.needs_survey()) {
    rows = passes.run({Phase::reading, 0, *rows}, nullptr,
                      [&](Cells& cells, const auto& stored) { checker.survey(cells, stored); });
  }
  if (!rows) return base::fail(rows);
  report.rows = *rows;
  Plan plan;
  rows = passes.run({Phase::checking, 0, report.rows}, &report,
                    [&](Cells& cells, const auto& stored) { checker.check(cells, stored, plan); });
  if (!rows) return base::fail(rows);
  return plan;
}

}  // namespace

base::Currency Cells::currency(std::size_t column) {
  const std::string_view cell = (*this)[column];
  const base::Currency found = base::parse_currency(cell).value_or(base::Currency::none);
  if (base::is_known(found)) return found;
  refuse(column, cell.empty() ? "the currency is missing"
                              : "this is not an ISO 4217 currency, such as USD or 840");
  return base::Currency::none;
}

std::string Cells::label(std::size_t column, std::size_t max_bytes) {
  const std::string_view cell = (*this)[column];
  if (cell.empty()) return {};
  const auto valid = wallets::check_label("", cell, max_bytes);
  if (valid) return std::string(cell);
  refuse(column, "this " + valid.error().message);
  return {};
}

std::vector<workflow::Made> Plan::take_ids(std::span<const workflow::Made> made) {
  for (std::size_t row = 0; row < made.size(); ++row) ids_[new_[row]] = made[row];
  for (const auto& [copy, first] : copies_) ids_[copy] = ids_[first];
  return std::move(ids_);
}

tl::unexpected<base::Error> cancelled() {
  return base::fail(base::ErrorCode::unavailable, "",
                    "the import was interrupted, and nothing was imported");
}

base::Result<Plan> check_file(store::Store& store, std::string_view bytes, Checker& checker,
                              Report& report, Watch watch) {
  const std::vector<base::CsvColumn> columns = checker.columns();
  auto reader = base::CsvReader::open(bytes, columns);
  if (!reader) {
    note_faults(report, reader.error());
    return Plan();
  }
  check_unknown_columns(*reader, columns, report);
  note_faults(report, checker.check_header(*reader));
  if (report.fault_count > 0) return Plan();
  return check_rows({store, *reader, columns, watch}, checker, report);
}

}  // namespace issuing::imports
