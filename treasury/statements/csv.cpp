#include <fmt/core.h>

#include <algorithm>

#include "base/money.hpp"
#include "base/text.hpp"
#include "treasury/statements/booking_days.hpp"
#include "treasury/statements/csv_layout.hpp"
#include "treasury/statements/formats.hpp"

namespace treasury::statements {
namespace sheet {
namespace {

struct Row {
  Entry entry;
  std::optional<std::int64_t> balance;
  std::size_t line = 0;
};

tl::unexpected<base::Error> bad_cell(std::size_t line, Column column, std::string cause) {
  return unreadable(fmt::format("line {}, column {}", line, column_name(column)), std::move(cause));
}

/// The balances that the rows give, if they are oldest first.
struct Run {
  std::optional<std::int64_t> opening;
  std::int64_t closing = 0;
  std::size_t wrong_line = 0;  ///< The first whose balance does not follow.
};

Run run_through(const std::vector<Row>& rows, std::optional<std::int64_t> opening) {
  Run run{opening};
  std::int64_t sum = 0;
  for (const Row& row : rows) {
    // Clamped, so that it cannot overflow; `check_sum` refuses such a file.
    sum = std::clamp(sum + row.entry.amount, -2000 * base::max_amount, 2000 * base::max_amount);
    if (row.balance && !run.opening) run.opening = *row.balance - sum;
    const std::int64_t expected = run.opening.value_or(0) + sum;
    if (run.wrong_line == 0 && row.balance.value_or(expected) != expected)
      run.wrong_line = row.line;
    run.closing = row.balance.value_or(run.closing + row.entry.amount);
  }
  return run;
}

/// The dates say which end is the oldest. Within one day, the running balance does.
Run put_oldest_first(std::vector<Row>& rows, std::optional<std::int64_t> opening) {
  if (!rows.empty() && rows.front().entry.booked > rows.back().entry.booked)
    std::ranges::reverse(rows);
  const Run run = run_through(rows, opening);
  if (run.wrong_line == 0) return run;
  std::ranges::reverse(rows);
  if (const Run other = run_through(rows, opening); other.wrong_line == 0) return other;
  std::ranges::reverse(rows);
  return run;
}

class Table {
 public:
  Table(base::CsvReader reader, std::string_view text, const Hints& hints)
      : reader_(std::move(reader)),
        notes_(find_notes(text, reader_.header_line())),
        amounts_(hints.decimal_mark),
        days_(base::FileDateOrder(hints.date_order)),
        currency_(hints.currency) {}

  base::Result<Sheets> read() {
    return each_row([&](const base::CsvRow& row) { return learn(row); })
        .and_then([&] { return read_notes(); })
        .and_then([&] { return each_row([&](const base::CsvRow& row) { return add(row); }); })
        .and_then([&] { return finish(); });
  }

 private:
  /// A payer may write "Total" or "Saldo final" too, so a row that is whole is an entry.
  static bool is_entry(const base::CsvRow& row, const Note& note) {
    const auto& cells = row.cells;
    const bool moves = !cells[amount].empty() || !cells[debit].empty() || !cells[credit].empty();
    return moves && cells[date].find_first_of("0123456789") != std::string_view::npos &&
           (note.label == Label::total || !cells[balance].empty());
  }

  template <class Visit>
  base::Result<> each_row(Visit visit) {
    reader_.rewind();
    while (const auto next = reader_.next()) {
      const auto& row = *next;
      if (const auto note = notes_.find(row ? row->line : row.error().line); note != notes_.end()) {
        if (!row || !is_entry(*row, note->second)) {
          if (row && !row->cells[balance].empty()) note->second.value = row->cells[balance];
          continue;
        }
        notes_.erase(note);
      }
      if (!row) return unreadable("", row.error().text());
      if (auto visited = visit(*row); !visited) return visited;
    }
    return {};
  }

  base::Result<> note_currency(std::string_view text, std::size_t line) {
    if (text.empty()) return {};
    const auto named = base::parse_currency(base::to_upper(text) == "MT" ? "MZN" : text);
    if (!named) return bad_cell(line, currency, "this is not an ISO 4217 code");
    if (currency_ != base::Currency::none && currency_ != *named) {
      return bad_cell(line, currency, "the statement is in " + base::currency_code(currency_));
    }
    currency_ = *named;
    return {};
  }

  base::Result<> learn(const base::CsvRow& row) {
    for (const Column column : {amount, debit, credit, balance}) amounts_.learn(row.cells[column]);
    for (const Column column : {date, value_date}) days_.learn(row.cells[column]);
    if (const std::string named = tidy(row.cells[account]); !named.empty()) {
      if (!account_.empty() && account_ != named) {
        return bad_cell(row.line, account, "it is another account; save a file for each");
      }
      account_ = named;
    }
    return note_currency(row.cells[currency], row.line);
  }

  base::Result<> read_notes() {
    for (const auto& [line, note] : notes_) {
      if (note.label == Label::opening || note.label == Label::closing) amounts_.learn(note.value);
      if (note.label == Label::account && account_.empty()) account_ = note.value;
      if (note.label != Label::currency) continue;
      if (auto noted = note_currency(note.value, line); !noted) return noted;
    }
    for (const auto& [line, note] : notes_) {
      if (note.label != Label::opening && note.label != Label::closing) continue;
      const auto stated = money(note.value);
      if (!stated) return unreadable(fmt::format("line {}", line), stated.error().message);
      auto& known = note.label == Label::opening ? opening_ : closing_;
      if (known.value_or(*stated) != *stated) {
        return unreadable(fmt::format("line {}", line),
                          "this balance was given before, as another");
      }
      known = *stated;
    }
    return {};
  }

  [[nodiscard]] base::Result<std::int64_t> money(std::string_view cell) const {
    // Any currency with two decimals serves for a file that names none.
    return amounts_.read(cell, currency_ == base::Currency::none ? base::Currency::mzn : currency_);
  }

  [[nodiscard]] base::Result<std::int64_t> movement(const base::CsvRow& row) const {
    std::int64_t sum = 0;
    const bool is_signed = reader_.has_column(amount);
    for (const Column column : {amount, debit, credit}) {
      const std::string_view cell = row.cells[column];
      if (is_signed ? column != amount : cell.empty() || cell == "-") continue;
      const auto units = money(cell);
      if (!units) return bad_cell(row.line, column, units.error().message);
      if (sum != 0 && *units != 0) return bad_cell(row.line, column, "the row has a debit too");
      sum += column == debit ? -std::abs(*units) : *units;
    }
    const std::string side = " " + base::column_key(row.cells[direction]) + " ";
    const auto among = [&](std::string_view keys) { return keys.find(side) != keys.npos; };
    if (among(" d dr db dbit debit debito ")) return -std::abs(sum);
    if (row.cells[direction].empty() || among(" c cr crdt credit credito ")) return sum;
    return bad_cell(row.line, direction, "it must be D or C");
  }

  base::Result<> add(const base::CsvRow& row) {
    if (rows_.size() == max_file_entries) return too_many_entries();
    const auto& cells = row.cells;
    const auto booked = days_.read(cells[date]);
    if (!booked) return bad_cell(row.line, date, booked.error().message);
    const auto value = cells[value_date].empty() ? booked : days_.read(cells[value_date]);
    if (!value) return bad_cell(row.line, value_date, value.error().message);
    const auto moved = movement(row);
    if (!moved) return base::fail(moved);
    Row& added = rows_.emplace_back(Row{.line = row.line});
    added.entry = {.booked = *booked,
                   .value = *value,
                   .amount = *moved,
                   .currency = currency_letters(),
                   .text = tidy(cells[description].empty() ? cells[reference] : cells[description]),
                   .searched = tidy(cells[description]) + " | " + tidy(cells[reference]),
                   .bank_reference = tidy(cells[bank_reference]),
                   .party = tidy(cells[party]),
                   .party_account = tidy(cells[party_account]),
                   .nature = nature_of(cells[code])};
    if (cells[balance].empty()) return {};
    const auto after = money(cells[balance]);
    if (!after) return bad_cell(row.line, balance, after.error().message);
    added.balance = *after;
    return {};
  }

  [[nodiscard]] std::string currency_letters() const {
    return currency_ == base::Currency::none ? "" : base::currency_code(currency_);
  }

  base::Result<Sheets> finish() {
    if (rows_.empty()) return unreadable("", "the file has no entries");
    const bool runs =
        std::ranges::any_of(rows_, [](const Row& row) { return row.balance.has_value(); });
    if (!runs && (!opening_ || !closing_)) {
      return unreadable("",
                        "nothing shows that the file is whole: it needs a balance column, or rows "
                        "for the opening balance and the closing balance");
    }
    const Run run = put_oldest_first(rows_, opening_);
    Sheets sheets(1);
    Statement& statement = sheets.front().statement;
    statement = {
        .format = Format::csv,
        .account = account_,
        .opening = {run.opening.value_or(0), currency_letters(), rows_.front().entry.booked},
        .closing = {closing_.value_or(run.closing), currency_letters(), rows_.back().entry.booked}};
    if (run.wrong_line != 0) {
      statement.flaw = fmt::format(
          "the balance on line {} does not follow from the entries before "
          "it",
          run.wrong_line);
    }
    for (Row& row : rows_) statement.entries.push_back(std::move(row.entry));
    return sheets;
  }

  base::CsvReader reader_;
  std::map<std::size_t, Note> notes_;
  base::AmountReader amounts_;
  DayReader days_;
  base::Currency currency_;
  std::string account_;
  std::optional<std::int64_t> opening_;
  std::optional<std::int64_t> closing_;
  std::vector<Row> rows_;
};

}  // namespace
}  // namespace sheet

base::Result<Sheets> read_csv(std::string_view text, const Hints& hints) {
  auto reader = sheet::open(text);
  if (!reader) return base::fail(reader);
  return sheet::Table(*std::move(reader), text, hints).read();
}

}  // namespace treasury::statements
