#include "base/csv_pan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "base/csv_text.hpp"
#include "base/text.hpp"

namespace base {
namespace {

/// A spreadsheet keeps this many digits of a number, and writes zeros for the rest.
constexpr std::size_t spreadsheet_digits = 15;
constexpr std::string_view export_again =
    "export it again from its source, with the column formatted as text";

tl::unexpected<Error> not_a_pan(std::string message) {
  return fail(ErrorCode::invalid_format, "", std::move(message));
}

std::size_t leading_gap_size(std::string_view text) {
  for (const std::string_view dash : {"-", "\u2010", "\u2011", "\u2013"}) {
    if (text.starts_with(dash)) return dash.size();
  }
  return leading_blank_size(text);
}

tl::unexpected<Error> explain_stray_characters(std::string_view cell) {
  const auto only = [&](std::string_view allowed) {
    return cell.find_first_not_of(allowed) == std::string_view::npos;
  };
  if (is_digit(cell.front()) && only("0123456789.,Ee+") &&
      cell.find_first_of("Ee") != std::string_view::npos) {
    return not_a_pan(
        fmt::format("a spreadsheet put the card number in scientific notation and lost digits; {}",
                    export_again));
  }
  if (only("0123456789.,")) {
    return not_a_pan(fmt::format(
        "the card number was saved as an amount, which can lose digits; {}", export_again));
  }
  if (only("0123456789 -*Xx#") || cell.find("\u2022") != std::string_view::npos) {
    return not_a_pan("the card number is masked; the whole number is needed");
  }
  return not_a_pan("the card number has characters other than digits, spaces and dashes");
}

}  // namespace

Result<Pan> read_pan_cell(std::string_view cell) {
  cell = trim_blanks(cell);
  if (cell.empty()) return fail(ErrorCode::required, "", "the card number is missing");
  std::string digits;
  for (std::string_view rest = cell; !rest.empty();) {
    const auto run =
        static_cast<std::size_t>(std::ranges::find_if_not(rest, is_digit) - rest.begin());
    digits += rest.substr(0, run);
    const std::size_t size = run > 0 ? run : leading_gap_size(rest);
    if (size == 0) return explain_stray_characters(cell);
    rest.remove_prefix(size);
  }
  const auto pan = Pan::parse(digits);
  if (!pan) {
    return not_a_pan(fmt::format("the card number has {} digits, and must have {} to {}",
                                 digits.size(), Pan::min_digits, Pan::max_digits));
  }
  if (passes_luhn(digits)) return *pan;
  if (digits.size() > spreadsheet_digits &&
      digits.find_first_not_of('0', spreadsheet_digits) == std::string_view::npos) {
    return fail(ErrorCode::invalid_value, "",
                fmt::format("a spreadsheet seems to have rounded the card number to 15 digits; {}",
                            export_again));
  }
  return fail(ErrorCode::invalid_value, "",
              "the card number's check digit is wrong; look for a mistyped digit");
}

}  // namespace base
