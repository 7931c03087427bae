#include "clearing/files/csv_row.hpp"

#include <fmt/core.h>

#include "base/csv_pan.hpp"
#include "base/text.hpp"

namespace clearing::files {
namespace {

std::string_view cell_of(const base::CsvRow& row, Column column) {
  return row.cells[static_cast<std::size_t>(column)];
}

/// Data frames write a column of whole numbers as 5411.0 if one of its cells is empty.
std::string_view without_zero_decimal(std::string_view cell) {
  const std::string_view whole = cell.substr(0, cell.size() - 2);
  return cell.ends_with(".0") && base::all_digits(whole) ? whole : cell;
}

/// Such as 5.55556E+21.
bool is_scientific(std::string_view cell) {
  const std::size_t mark = cell.find('+');
  return mark != std::string_view::npos && mark >= 2 && (cell[mark - 1] | 0x20) == 'e' &&
         base::is_digit(cell[0]) && base::all_digits(cell.substr(mark + 1));
}

/// Of a cell that may have h:mm or h:mm:ss after its date. Any offset is ignored, as the time is
/// the merchant's.
std::chrono::seconds time_of_day(std::string_view cell) {
  const std::size_t colon = cell.find(':');
  if (colon == std::string_view::npos || colon < 2) return {};
  const auto number = [&](std::size_t at, std::size_t size) {
    return static_cast<int>(base::parse_digits(slice(cell, at, size)).value_or(0));
  };
  int hours = base::is_digit(cell[colon - 2]) ? number(colon - 2, 2) : number(colon - 1, 1);
  const std::string half = base::to_lower(cell.substr(cell.size() - 2));
  if (half == "am" || half == "pm") hours = hours % 12 + (half == "pm" ? 12 : 0);
  const int seconds = slice(cell, colon + 3, 1) == ":" ? number(colon + 4, 2) : 0;
  const std::chrono::seconds time((hours * 60 + number(colon + 1, 2)) * 60 + seconds);
  return time < std::chrono::days(1) ? time : std::chrono::seconds(0);
}

/// Reads one row, and keeps its first fault.
class RowReading {
 public:
  RowReading(CsvInterpreter& file, const base::CsvRow& row, CsvLine& out)
      : file_(file),
        mapping_(file.mapping),
        row_(row),
        out_(out),
        facts_(out.record.item.facts),
        sale_(out.record.item.presentment.sale) {}

  std::optional<base::CsvError> read() {
    read_type();
    read_file();
    if (out_.type.kind == Kind::none) {
      read_total();
    } else if (out_.type.kind != Kind::other) {
      read_amounts();
      read_direction();
    }
    facts_.settlement_date = day(Column::settlement_date);
    if (facts_.moves_money()) {
      read_card();
      read_ids();
      read_sale();
    }
    return std::move(fault_);
  }

 private:
  [[nodiscard]] std::string_view cell(Column column) const { return cell_of(row_, column); }

  [[nodiscard]] base::CsvError error_in(Column column, std::string cause) const {
    return {row_.line, mapping_.columns[static_cast<std::size_t>(column)].name, std::move(cause)};
  }
  void refuse(Column column, std::string cause) {
    if (!fault_) fault_ = error_in(column, std::move(cause));
  }

  bool flag(Column column) {
    if (cell(column).empty()) return false;
    const std::string word = " " + base::column_key(cell(column)) + " ";
    const auto is_among = [&](std::string_view words) { return words.find(word) != words.npos; };
    if (is_among(" true yes y t 1 r x sim s verdadeiro ")) return true;
    if (word != "  " && !is_among(" false no n f 0 p nao falso "))
      refuse(column, "it must be yes or no");
    return false;
  }

  std::optional<std::uint64_t> whole_number(Column column, std::uint64_t most) {
    const std::string_view text = without_zero_decimal(cell(column));
    if (text.empty()) return std::nullopt;
    const auto number = base::parse_digits(text);
    if (number && *number <= most) return number;
    refuse(column, fmt::format("it must be a whole number up to {}", most));
    return std::nullopt;
  }

  /// Zero for an empty cell.
  base::Date day(Column column) {
    if (cell(column).empty()) return {};
    const auto date = file_.days.read(cell(column));
    if (date) return *date;
    refuse(column, date.error().message);
    return {};
  }

  base::Currency currency(Column column, base::Currency otherwise) {
    if (cell(column).empty() && otherwise != base::Currency::none) return otherwise;
    const auto named = base::parse_currency(cell(column));
    if (!named) refuse(column, "it must be an ISO 4217 code");
    return named.value_or(base::Currency::none);
  }

  std::int64_t amount(Column column, base::Currency in) {
    constexpr auto yen = static_cast<base::Currency>(392);  // For its lack of decimals.
    const auto units = file_.amounts.read(cell(column), mapping_.has_minor_units ? yen : in);
    if (!units) refuse(column, units.error().message);
    return units.value_or(0);
  }

  /// Without its sign.
  base::Money money(Column amount_column, Column currency_column, base::Money otherwise) {
    const base::Currency in = currency(currency_column, otherwise.currency);
    if (cell(amount_column).empty() && in == otherwise.currency) return otherwise;
    return {std::abs(amount(amount_column, in)), in};
  }

  void read_type() {
    out_.type = {"purchase", Kind::presentment, issuing::Operation::purchase};
    is_typed_ = !cell(Column::type).empty() || mapping_.signs == CsvMapping::Signs::by_type;
    if (is_typed_) {
      const auto found = mapping_.types.find(base::column_key(cell(Column::type)));
      if (found == mapping_.types.end()) {
        return refuse(Column::type,
                      "it must be a type such as purchase or refund, or a word under [types] in "
                      "the mapping");
      }
      out_.type = found->second;
    }
    facts_.network = mapping_.network;
    facts_.code = "CSV";
    facts_.kind = out_.type.kind;
    facts_.operation = out_.type.operation;
    facts_.is_reversal = flag(Column::reversal) || out_.type.is_reversal;
  }

  void read_file() {
    ReadOptions checked;
    if (!cell(Column::file_id).empty()) {
      const auto set = checked.set("file_id", id(Column::file_id, base::max_csv_cell_bytes));
      if (!set) refuse(Column::file_id, "it " + set.error().message);
    }
    out_.file.id = std::move(checked.file_id);
    out_.file.date = day(Column::file_date);
    out_.file.is_test = flag(Column::test);
    if (const auto sequence = whole_number(Column::sequence, UINT32_MAX)) {
      out_.file.series = "csv";
      out_.file.sequence = static_cast<std::uint32_t>(*sequence);
    }
  }

  void read_total() {
    out_.count = whole_number(Column::count, UINT32_MAX);
    const base::Currency in =
        currency(Column::currency, mapping_.currency != base::Currency::none ? mapping_.currency
                                                                             : file_.last_currency);
    out_.written = {amount(Column::amount, in), in};
  }

  void read_amounts() {
    const base::Currency in = file_.last_currency = currency(Column::currency, mapping_.currency);
    out_.written = {amount(Column::amount, in), in};
    facts_.billing = {std::abs(out_.written.minor_units), in};
    facts_.settlement =
        money(Column::settlement_amount, Column::settlement_currency, facts_.billing);
    sale_.amount = money(Column::merchant_amount, Column::merchant_currency, facts_.billing);
    if (!cell(Column::interchange).empty()) {
      facts_.interchange = amount(Column::interchange, facts_.settlement.currency);
    }
    if (!cell(Column::cashback).empty()) {
      sale_.cashback = std::abs(amount(Column::cashback, sale_.amount.currency));
    }
  }

  /// A sign that contradicts the type could mean a reversal or another convention, so it is
  /// refused.
  void read_direction() {
    using Signs = CsvMapping::Signs;
    const std::int64_t debit =
        out_.written.minor_units * (mapping_.signs == Signs::debits_negative ? -1 : 1);
    if (facts_.kind == Kind::position) {
      facts_.is_credit = debit < 0;
      return;
    }
    if (!is_typed_ && (debit < 0) != facts_.is_reversal)
      facts_.operation = issuing::Operation::refund;
    facts_.is_credit = pays_us(facts_);
    if (facts_.kind == Kind::fee) facts_.operation = {};
    const bool may_be_unsigned = mapping_.signs == Signs::by_type;
    if (facts_.is_credit ? debit > 0 && !may_be_unsigned : debit < 0) {
      refuse(Column::amount,
             "its sign contradicts the row's type; mark a reversal as one, or set debits in the "
             "mapping");
    }
  }

  void read_card() {
    out_.record.processor_id = id(Column::processor_id, issuing::max_processor_id_bytes);
    const bool is_named = !out_.record.processor_id.empty();
    if (cell(Column::pan).empty()) {
      if (!is_named && facts_.kind != Kind::fee)
        refuse(Column::pan, "the row needs a card number or a processor_id");
      return;
    }
    // Beside an id the number is often masked. A whole one is still kept out of the other columns.
    const auto pan = base::read_pan_cell(cell(Column::pan));
    if (pan) out_.record.pan = *pan;
    if (!pan && !is_named) refuse(Column::pan, pan.error().message);
  }

  std::string_view id(Column column, std::size_t most) {
    const std::string_view text = without_zero_decimal(cell(column));
    if (text.size() > most) refuse(column, fmt::format("it may have up to {} bytes", most));
    if (is_scientific(text)) {
      refuse(column, "a spreadsheet has dropped its digits; export the column as text");
    }
    return text;
  }

  /// For an id that is stored. A wrong mapping must not put card numbers on the disk.
  template <std::size_t Size>
  void store(base::InlineString<Size>& to, Column column) {
    to = significant(id(column, Size));
    if (out_.record.pan && to.view().find(out_.record.pan->reveal()) != std::string_view::npos) {
      refuse(column, "it holds the card number");
    }
  }

  /// A number of fixed width gets back the zeros that a spreadsheet took from its start.
  template <std::size_t Size>
  void store_padded(base::InlineString<Size>& to, Column column) {
    store(to, column);
    if (base::all_digits(to.view())) to = std::string_view(fmt::format("{:0>{}}", to.view(), Size));
  }

  void read_ids() {
    store(sale_.trace_id, Column::trace_id);
    store(out_.record.item.presentment.link_id, Column::link_id);
    store(facts_.arn, Column::arn);
    store_padded(sale_.approval_code, Column::approval_code);
    store_padded(sale_.reference, Column::reference);
    store(sale_.terminal, Column::terminal);
    store(sale_.merchant_id, Column::merchant_id);
    store(facts_.designator, Column::designator);
    store(facts_.product, Column::product);
    store(facts_.reason_code, Column::reason_code);
    store(facts_.chargeback_reference, Column::chargeback_reference);
  }

  void read_sale() {
    facts_.purchased = day(Column::date) + time_of_day(cell(Column::date));
    sale_.merchant_category =
        static_cast<std::uint16_t>(whole_number(Column::mcc, 9999).value_or(0));
    file_.merchants.name(sale_, cell(Column::merchant_name), cell(Column::merchant_city),
                         cell(Column::merchant_country));
    if (!cell(Column::merchant_country).empty() && sale_.merchant_country == base::Country::none) {
      out_.warnings.push_back(error_in(Column::merchant_country, "it is not an ISO 3166 code"));
    }
    if (!cell(Column::entry_mode).empty()) read_entry_mode();
    if (cell(Column::part).empty()) return;
    const auto part = mapping_.parts.find(base::column_key(cell(Column::part)));
    if (part == mapping_.parts.end()) {
      return refuse(Column::part, "it must be whole, more_follow, last or a word under [parts]");
    }
    facts_.part = part->second;
  }

  void read_entry_mode() {
    using issuing::EntryMode;
    const std::string word = base::column_key(cell(Column::entry_mode));
    if (base::all_digits(word)) {
      sale_.entry_mode = entry_mode_of_digits(word.size() == 1 ? "0" + word : word.substr(0, 2));
      return;
    }
    for (int number = 0; number <= static_cast<int>(EntryMode::on_file); ++number) {
      if (base::column_key(name_of(static_cast<EntryMode>(number))) != word) continue;
      sale_.entry_mode = static_cast<EntryMode>(number);
      return;
    }
    out_.warnings.push_back(error_in(Column::entry_mode, "it is not a known entry mode"));
  }

  CsvInterpreter& file_;
  const CsvMapping& mapping_;
  const base::CsvRow& row_;
  CsvLine& out_;
  Facts& facts_;
  issuing::Message& sale_;
  std::optional<base::CsvError> fault_;
  bool is_typed_ = false;
};

/// The row's values, not their spelling. Hashes of this are stored, so it never changes.
void write_canonical(const FileRecord& record, std::string& out) {
  const Facts& facts = record.item.facts;
  const issuing::Message& sale = record.item.presentment.sale;
  const auto numbers = [&](auto... values) {
    ((out += std::to_string(static_cast<std::int64_t>(values)), out += ','), ...);
  };
  const auto text = [&](std::string_view value) {
    numbers(value.size());
    out += value;
  };
  const auto texts = [&](const auto&... values) { (text(values.view()), ...); };
  out.clear();
  numbers(facts.kind, facts.operation, facts.part, facts.is_reversal, facts.is_credit,
          facts.billing.minor_units, facts.billing.currency, facts.settlement.minor_units,
          facts.settlement.currency, sale.amount.minor_units, sale.amount.currency,
          facts.interchange, sale.cashback, facts.settlement_date.time_since_epoch().count(),
          facts.purchased.time_since_epoch().count(), sale.merchant_category, sale.entry_mode);
  text(record.pan && record.processor_id.empty() ? record.pan->reveal() : "");
  text(record.processor_id);
  texts(facts.arn, facts.designator, facts.product, facts.reason_code, facts.chargeback_reference,
        sale.trace_id, record.item.presentment.link_id, sale.approval_code, sale.reference,
        sale.terminal, sale.merchant_id);
  // Saving a file again can change a name's blanks and how its accents are composed.
  text(base::column_key(sale.merchant_name.view()));
}

}  // namespace

void CsvInterpreter::learn(const base::CsvRow& row) {
  using enum Column;
  for (const Column column : {amount, settlement_amount, merchant_amount, interchange}) {
    if (!cell_of(row, column).empty()) amounts.learn(cell_of(row, column));
  }
  for (const Column column : {date, settlement_date, file_date}) days.learn(cell_of(row, column));
}

base::Result<CsvLine, base::CsvError> CsvInterpreter::read(const base::CsvRow& row) {
  CsvLine line;
  if (auto fault = RowReading(*this, row, line).read()) return tl::unexpected(*std::move(fault));
  write_canonical(line.record, canonical_);
  line.record.canonical = canonical_;
  return line;
}

}  // namespace clearing::files
