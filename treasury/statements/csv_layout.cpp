#include "treasury/statements/csv_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "treasury/statements/formats.hpp"

namespace treasury::statements::sheet {
namespace {

/// In the order of Column. The first name of each is its own.
constexpr std::string_view names[] = {
    ("date|booking date|posting date|transaction date|entry date|data|data mov|data movimento|data "
     "do movimento|data operacao|data da operacao|data lancamento|data transaccao|data transacao"),
    "value date|data valor|data de valor",
    "amount|transaction amount|valor|montante|importancia",
    "debit|debits|debit amount|withdrawal|withdrawals|money out|paid out|debito|debitos",
    "credit|credits|credit amount|deposit|deposits|money in|paid in|credito|creditos",
    "d/c|c/d|dr/cr|cr/dr|debit/credit|credit/debit|debito/credito|direction|sinal|natureza",
    "balance|running balance|book balance|saldo|saldo contabilistico|saldo apos movimento",
    "currency|ccy|moeda",
    "account|account number|iban|nib|conta|numero de conta|no de conta|no conta",
    "description|text|details|narrative|memo|descricao|descritivo|historico|detalhes",
    "reference|ref|payment reference|referencia",
    "counterparty|name|payer|nome|ordenante",
    "counterparty account|counterparty iban|payer account|iban ordenante|conta ordenante",
    "bank reference|transaction id|no documento|documento|no operacao",
    "code|type|transaction code|transaction type|codigo|tipo",
};

constexpr std::pair<Label, std::string_view> labels[] = {
    {Label::opening,
     "|openingbalance|balancebroughtforward|previousbalance|startingbalance|saldoinicial|"
     "saldoanterior|saldodeabertura|"},
    {Label::closing,
     "|closingbalance|balancecarriedforward|endingbalance|saldofinal|saldoactual|saldoatual|"
     "saldodefecho|"},
    {Label::account, "|account|accountnumber|accountno|iban|nib|conta|numerodeconta|nodeconta|"},
    {Label::currency, "|currency|moeda|"},
    {Label::total, "|total|totals|totais|"},
};

std::vector<base::CsvColumn> columns_needing(std::initializer_list<Column> needed) {
  std::vector<base::CsvColumn> columns;
  for (std::string_view list : names) {
    const auto place = static_cast<Column>(columns.size());
    base::CsvColumn& column = columns.emplace_back(
        base::CsvColumn{std::string(column_name(place)), std::ranges::count(needed, place) > 0});
    const bool is_money = place == amount || place == debit || place == credit || place == balance;
    while (!list.empty()) {
      const std::string name(list.substr(0, list.find('|')));
      list.remove_prefix(std::min(name.size() + 1, list.size()));
      column.aliases.push_back(name);
      for (const char* unit : {"(MZN)", "(MT)", "MZN"}) {
        if (is_money) column.aliases.push_back(name + unit);
      }
    }
  }
  return columns;
}

/// The label may have its value in its own cell, after a colon.
std::optional<Note> note_in(std::span<const std::string_view> cells) {
  constexpr std::size_t longest_label = 40;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::string_view name = cells[cell].substr(0, cells[cell].find(':'));
    if (name.empty() || name.size() > longest_label || base::is_digit(name.front())) continue;
    const std::string key = "|" + base::column_key(name) + "|";
    for (const auto& [label, keys] : labels) {
      if (keys.find(key) == keys.npos) continue;
      std::string value = tidy(cells[cell].substr(std::min(name.size() + 1, cells[cell].size())));
      for (const std::string_view later : cells.subspan(cell + 1)) {
        const bool is_unit = !base::all_digits(later) && base::parse_currency(later).has_value();
        if (value.empty() && (label == Label::currency || !is_unit)) value = tidy(later);
      }
      return Note{label, std::move(value)};
    }
  }
  return std::nullopt;
}

char separator_of(std::string_view text, std::size_t header_line) {
  std::pair<std::size_t, char> best{0, ','};
  for (const char separator : {';', ',', '\t', '|'}) {
    base::CsvScanner scanner(text, separator);
    while (!scanner.at_end() && scanner.position().line < header_line) scanner.skip_line();
    if (scanner.scan()) best = std::max(best, {scanner.filled_width(), separator});
  }
  return best.second;
}

}  // namespace

std::string_view column_name(Column column) {
  return names[column].substr(0, names[column].find('|'));
}

base::Result<base::CsvReader> open(std::string_view text) {
  auto reader = base::CsvReader::open(text, columns_needing({date, amount}));
  if (reader) return *std::move(reader);
  auto two_sided = base::CsvReader::open(text, columns_needing({date, debit, credit}));
  if (two_sided) return *std::move(two_sided);
  const bool lacks_amount = reader.error().front().column == column_name(amount);
  const base::CsvError& error = (lacks_amount ? two_sided : reader).error().front();
  return unreadable("", fmt::format("this is not MT940 or camt.053, and as CSV, which needs a date "
                                    "and either an amount or a debit and a credit: {}",
                                    error.text()));
}

std::map<std::size_t, Note> find_notes(std::string_view text, std::size_t header_line) {
  std::map<std::size_t, Note> notes;
  for (base::CsvScanner scanner(text, separator_of(text, header_line)); !scanner.at_end();) {
    const std::size_t line = scanner.position().line;
    if (!scanner.scan() || line == header_line) continue;
    auto note = note_in(scanner.cells());
    if (!note) continue;
    const bool is_heading = note->label == Label::account || note->label == Label::currency;
    if (!is_heading || line < header_line) notes.emplace(line, *std::move(note));
  }
  return notes;
}

}  // namespace treasury::statements::sheet
