#include "base/amount.hpp"
#include "base/csv.hpp"
#include "base/text.hpp"
#include "treasury/flows/batches.hpp"
#include "wallets/friendly_id.hpp"
#include "wallets/wallets.hpp"

namespace treasury {
namespace {

constexpr std::size_t max_funding_faults = 100;

std::vector<base::CsvColumn> funding_columns(bool is_retail) {
  return {is_retail ? base::CsvColumn{"wallet", true, {"wallet_id", "friendly_id", "carteira"}}
                    : base::CsvColumn{"reference", true, {"referencia"}},
          {"amount", is_retail, {"valor", "montante"}}};
}

struct FundingCsv {
  bool is_retail = false;
  bool has_amounts = false;
  base::Currency currency{};
  base::AmountReader amounts{};

  [[nodiscard]] base::Result<FundingLine, base::CsvError> read(const base::CsvRow& row) const {
    const auto refuse = [&](const char* column, std::string cause) {
      return tl::unexpected(base::CsvError{row.line, column, std::move(cause)});
    };
    FundingLine line{fmt::format("line {}", row.line)};
    const std::string_view name = base::trim(row.cells[0]);
    if (is_retail) {
      const auto number = wallets::parse_friendly_id(wallets::wallet_letter, name);
      if (!number) return refuse("wallet", "is not a wallet's friendly id, or has a wrong digit");
      line.wallet = {*number};
    } else {
      const auto valid = wallets::check_label("", name, wallets::Reference::capacity);
      if (!valid || name.empty()) {
        return refuse("reference", valid ? "is missing" : valid.error().message);
      }
      line.reference = name;
    }
    if (!has_amounts) return line;
    const auto amount = amounts.read(row.cells[1], currency);
    if (!amount) return refuse("amount", amount.error().message);
    if (*amount <= 0) return refuse("amount", "must be above zero");
    line.amount = *amount;
    return line;
  }
};

}  // namespace

base::Result<std::vector<FundingLine>, std::vector<base::CsvError>> read_funding_lines(
    std::string_view csv, wallets::Flow flow, base::Currency currency) {
  const bool is_retail = flow == wallets::Flow::retail_cash_in;
  auto reader = base::CsvReader::open(csv, funding_columns(is_retail));
  if (!reader) return base::fail(reader);
  FundingCsv layout{is_retail, reader->has_column(1), currency};
  while (const auto row = reader->next()) {
    if (*row) layout.amounts.learn((*row)->cells[1]);
  }
  reader->rewind();
  std::vector<FundingLine> lines;
  std::vector<base::CsvError> faults;
  while (faults.size() < max_funding_faults) {
    const auto row = reader->next();
    if (!row) break;
    auto line = row->and_then([&](const base::CsvRow& cells) { return layout.read(cells); });
    if (!line) {
      faults.push_back(std::move(line.error()));
    } else if (lines.size() < max_funding_lines) {
      lines.push_back(*std::move(line));
    } else {
      faults.push_back(
          {(*row)->line, "", fmt::format("a batch has at most {} lines", max_funding_lines)});
      break;
    }
  }
  if (!faults.empty()) return tl::unexpected(std::move(faults));
  return lines;
}

}  // namespace treasury
