#include "issuing/import/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/csv_text.hpp"
#include "base/text.hpp"

namespace issuing::imports {
namespace {

constexpr std::size_t shortest_offset = 4;
constexpr std::size_t longest_offset = 12;
constexpr auto npos = std::string_view::npos;

/// Such as 1.23E+11. Without a sign or a decimal mark, 12E345 is an ordinary code.
bool is_scientific(std::string_view cell) {
  const std::size_t e = cell.find_first_of("Ee");
  if (e == npos || !base::is_digit(cell.front())) return false;
  const std::string_view mantissa = cell.substr(0, e);
  const std::string_view power = cell.substr(e + 1);
  if (mantissa.find_first_not_of("0123456789.,") != npos) return false;
  if (power.starts_with('+')) return base::all_digits(power.substr(1));
  return base::all_digits(power) && !base::all_digits(mantissa);
}

std::string padded(std::string_view digits, std::size_t width) {
  return std::string(width - digits.size(), '0').append(digits);
}

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

tl::unexpected<base::Error> malformed(std::string message) {
  return base::fail(base::ErrorCode::invalid_format, "", std::move(message));
}

base::Result<> check_identifier(std::string_view cell) {
  if (!is_scientific(cell)) return {};
  return malformed(
      "a spreadsheet put this in scientific notation and may have lost digits; export it again "
      "from its source, with the column formatted as text");
}

base::Result<std::string> read_digits(std::string_view cell, std::size_t width) {
  if (cell.empty()) return std::string();
  if (const auto whole = check_identifier(cell); !whole) return base::fail(whole);
  while (cell.size() > width && cell.front() == '0') cell.remove_prefix(1);
  if (cell.size() <= width && base::all_digits(cell)) return padded(cell, width);
  return malformed(width == 1 ? "this must be one digit"
                              : fmt::format("this must be at most {} digits", width));
}

void OffsetReader::learn(std::string_view cell) {
  if (!base::all_digits(cell) || cell.size() > longest_offset) return;
  longest_ = std::max(longest_, cell.size());
  keeps_zeros_ = keeps_zeros_ || (cell.size() >= shortest_offset && cell.front() == '0');
}

base::Result<std::string> OffsetReader::read(std::string_view cell,
                                             std::optional<std::size_t> pin_length) const {
  if (pin_length || cell.empty()) return read_digits(cell, pin_length.value_or(0));
  if (const auto whole = check_identifier(cell); !whole) return base::fail(whole);
  if (!base::all_digits(cell) || cell.size() > longest_offset) {
    return malformed("an offset must be 4 to 12 digits");
  }
  if (longest_ <= shortest_offset) return padded(cell, shortest_offset);
  if (cell.size() == longest_ || (keeps_zeros_ && cell.size() >= shortest_offset)) {
    return std::string(cell);
  }
  return malformed(
      "other offsets are longer, so a spreadsheet may have dropped leading zeros from this one; "
      "add the column pin_length, or format the column as text");
}

base::Result<std::string> read_code(std::string_view cell, std::size_t most, Width width) {
  if (cell.find_first_not_of('0') == npos) return std::string();
  if (const auto whole = check_identifier(cell); !whole) return base::fail(whole);
  const bool digits = base::all_digits(cell);
  if (!digits && cell.find_first_not_of("0123456789.,") == npos) {
    return malformed("this was saved as an amount; format the column as text");
  }
  if (cell.size() > most || std::ranges::any_of(cell, [](char c) { return c < ' ' || c > '~'; })) {
    return malformed(fmt::format("this must be at most {} ASCII characters", most));
  }
  return digits && width == Width::fixed ? padded(cell, most) : std::string(cell);
}

base::Result<bool> read_yes_no(std::string_view cell) {
  const std::string word = base::to_lower(cell);
  if (word == "yes" || word == "y" || word == "true" || word == "1") return true;
  if (word == "no" || word == "n" || word == "false" || word == "0" || word.empty()) return false;
  return malformed("this must be yes or no");
}

bool is_misspelling(std::string_view name, std::string_view known) {
  const std::string written = base::column_key(name);
  const std::string meant = base::column_key(known);
  // One letter turns pvv into cvv, which is another thing.
  if (meant.size() <= 4) return std::ranges::is_permutation(written, meant);
  return edit_distance(written, meant) <= (meant.size() >= 8 ? 2U : 1U);
}

}  // namespace issuing::imports
