#include "base/csv.hpp"

#include "base/invariant.hpp"
#include "base/text.hpp"

namespace {

std::vector<base::CsvColumn> columns() { return {{"a"}, {"b", false, {"é"}}}; }

/// What it adds at both ends keeps the text from being taken for padding or a header.
std::string quote(std::string_view cell) {
  std::string quoted = "\"0.";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + ".\"";
}

void check_round_trip(std::string_view cell) {
  if (cell.size() + 3 > base::max_csv_cell_bytes) return;
  const std::string file = "a;b\n" + quote(cell) + ";x\n";
  auto reader = base::CsvReader::open(file, columns());
  base::invariant(reader.has_value(), "a clean file opens");
  const auto row = reader->next();
  base::invariant(row && *row && (*row)->cells[0] == std::string("0.").append(cell) + "." &&
                      (*row)->cells[1] == "x",
                  "a cell reads back");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  auto reader = base::CsvReader::open({reinterpret_cast<const char*>(data), size}, columns());
  if (!reader) {
    base::invariant(!reader.error().empty(), "a refusal has a cause");
    return 0;
  }
  std::size_t last_line = reader->header_line();
  while (const auto next = reader->next()) {
    const auto& row = *next;
    const std::size_t line = row ? row->line : row.error().line;
    base::invariant(line > last_line, "lines rise");
    last_line = line;
    if (!row) continue;
    for (const std::string_view cell : row->cells) {
      base::invariant(base::is_utf8(cell), "cells are UTF-8");
      check_round_trip(cell);
    }
  }
  return 0;
}
