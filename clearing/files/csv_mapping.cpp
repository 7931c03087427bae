#include "clearing/files/csv_mapping.hpp"

#include "base/settings.hpp"
#include "base/text.hpp"
#include "clearing/files/options.hpp"

namespace clearing::files {
namespace {

constexpr std::string_view column_keys[] = {"type",
                                            "pan",
                                            "processor_id",
                                            "amount",
                                            "currency",
                                            "settlement_amount",
                                            "settlement_currency",
                                            "merchant_amount",
                                            "merchant_currency",
                                            "interchange",
                                            "cashback",
                                            "reversal",
                                            "part",
                                            "date",
                                            "settlement_date",
                                            "trace_id",
                                            "link_id",
                                            "arn",
                                            "approval_code",
                                            "reference",
                                            "terminal",
                                            "merchant_id",
                                            "merchant_name",
                                            "merchant_city",
                                            "merchant_country",
                                            "mcc",
                                            "entry_mode",
                                            "designator",
                                            "product",
                                            "reason_code",
                                            "chargeback_reference",
                                            "file_id",
                                            "file_date",
                                            "sequence",
                                            "test",
                                            "count"};
static_assert(std::size(column_keys) == static_cast<std::size_t>(Column::count) + 1);

/// A fee's operation only says which way it goes.
constexpr RowType row_types[] = {
    {"purchase", Kind::presentment, issuing::Operation::purchase},
    {"cash", Kind::presentment, issuing::Operation::cash},
    {"cashback", Kind::presentment, issuing::Operation::cashback},
    {"quasi_cash", Kind::presentment, issuing::Operation::quasi_cash},
    {"refund", Kind::presentment, issuing::Operation::refund},
    {"deposit", Kind::presentment, issuing::Operation::deposit},
    {"purchase_reversal", Kind::presentment, issuing::Operation::purchase, true},
    {"cash_reversal", Kind::presentment, issuing::Operation::cash, true},
    {"refund_reversal", Kind::presentment, issuing::Operation::refund, true},
    {"chargeback", Kind::chargeback, issuing::Operation::purchase},
    {"second_presentment", Kind::second_presentment, issuing::Operation::purchase},
    {"fee", Kind::fee},
    {"fee_credit", Kind::fee, issuing::Operation::refund},
    {"position", Kind::position},
    {"other", Kind::other},
    {"total", Kind::none},
};

/// The place of the key's value among the choices, from 1; zero if it is absent.
int read_choice(const base::Section& section, std::string_view key, std::string_view first,
                std::string_view second) {
  const auto written = section.text(key);
  if (!written) return 0;
  const std::string value = base::to_lower(base::trim(*written));
  if (value == first || value == second) return value == first ? 1 : 2;
  section.refuse(key, std::string("must be ").append(first).append(" or ").append(second));
  return 0;
}

void read_conventions(const base::Section& file, CsvMapping& mapping) {
  if (const auto name = file.text("network")) {
    const auto network = parse_network(base::to_lower(base::trim(*name)));
    if (!network) file.refuse("network", "must be mastercard, visa or processor");
    mapping.network = network.value_or(Network::processor);
  }
  if (const auto code = file.text("currency")) {
    const auto currency = base::parse_currency(base::trim(*code));
    if (!currency) file.refuse("currency", "must be an ISO 4217 code");
    mapping.currency = currency.value_or(base::Currency::none);
  }
  mapping.decimal_mark =
      static_cast<base::DecimalMark>(read_choice(file, "decimal_mark", "point", "comma"));
  mapping.date_order = static_cast<base::DateOrder>(read_choice(file, "date_order", "dmy", "mdy"));
  mapping.signs =
      static_cast<CsvMapping::Signs>(read_choice(file, "debits", "positive", "negative"));
  mapping.has_minor_units = read_choice(file, "units", "major", "minor") == 2;
  mapping.requires_total = file.boolean("require_total");
}

/// A column that the mapping names must be in the file, and takes its name from any other.
void read_columns(const base::Section& section, CsvMapping& mapping) {
  std::map<std::string, std::string_view> taken;
  for (const std::string_view key : column_keys) {
    base::CsvColumn& column = mapping.columns.emplace_back();
    column.aliases = section.texts(key).value_or(std::vector<std::string>{});
    column.required = !column.aliases.empty();
    for (const std::string& name : column.aliases) {
      if (taken.emplace(base::column_key(name), key).first->second != key) {
        section.refuse(key, "has the name of another column");
      }
      if (base::column_key(name).empty()) section.refuse(key, "must name a column");
    }
  }
  for (std::size_t at = 0; at < mapping.columns.size(); ++at) {
    base::CsvColumn& column = mapping.columns[at];
    const std::string key(column_keys[at]);
    column.name = column.required                         ? column.aliases.front()
                  : taken.contains(base::column_key(key)) ? "(" + key + ")"
                                                          : key;
  }
  const auto require = [&](Column column) {
    mapping.columns[static_cast<std::size_t>(column)].required = true;
  };
  require(Column::amount);
  if (mapping.currency == base::Currency::none) require(Column::currency);
  if (mapping.signs == CsvMapping::Signs::by_type) require(Column::type);
}

/// A processor's word wins over the same word of ours.
template <class Meaning>
void read_words(const base::Section& section,
                std::span<const std::pair<std::string_view, Meaning>> ours,
                std::map<std::string, Meaning>& words) {
  for (const auto& [key, meaning] : ours) {
    for (const std::string& word : section.texts(key).value_or(std::vector<std::string>{})) {
      if (!words.emplace(base::column_key(word), meaning).second) {
        section.refuse(key, "has a word that is already used");
      }
    }
  }
  for (const auto& [key, meaning] : ours) words.emplace(base::column_key(key), meaning);
}

}  // namespace

std::string_view key_of(Column column) { return column_keys[static_cast<std::size_t>(column)]; }

base::Result<CsvMapping> parse_mapping(std::string_view toml, const std::string& file_name) {
  const auto file = base::Section::parse(toml, file_name);
  if (!file) return base::fail(file);
  CsvMapping mapping;
  read_conventions(*file, mapping);
  read_columns(file->table("columns"), mapping);
  std::vector<std::pair<std::string_view, RowType>> types;
  for (const RowType& type : row_types) types.emplace_back(type.name, type);
  read_words<RowType>(file->table("types"), types, mapping.types);
  constexpr std::pair<std::string_view, issuing::Part> parts[] = {
      {"whole", issuing::Part::whole},
      {"more_follow", issuing::Part::more_follow},
      {"last", issuing::Part::last}};
  read_words<issuing::Part>(file->table("parts"), parts, mapping.parts);
  if (auto checked = file->check(); !checked) return base::fail(checked);
  return mapping;
}

}  // namespace clearing::files

namespace clearing {

base::Result<> check_mapping(std::string_view toml, const std::string& file_name) {
  return files::parse_mapping(toml, file_name).map([](const files::CsvMapping&) {});
}

}  // namespace clearing
