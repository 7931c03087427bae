#include "base/amount.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/csv_text.hpp"
#include "base/money.hpp"
#include "base/text.hpp"

namespace base {
namespace {

tl::unexpected<Error> malformed(std::string message) {
  return fail(ErrorCode::invalid_format, "", std::move(message));
}

bool is_mark(char c) { return c == '.' || c == ','; }
DecimalMark mark_of(char c) { return c == '.' ? DecimalMark::point : DecimalMark::comma; }
DecimalMark other_mark(char c) { return c == '.' ? DecimalMark::comma : DecimalMark::point; }

bool take_front(std::string_view& text, std::string_view part) {
  if (!text.starts_with(part)) return false;
  text = trim_blanks(text.substr(part.size()));
  return true;
}

bool take_back(std::string_view& text, std::string_view part) {
  if (!text.ends_with(part)) return false;
  text = trim_blanks(text.substr(0, text.size() - part.size()));
  return true;
}

bool take_either_end(std::string_view& text, std::string_view part) {
  return take_front(text, part) || take_back(text, part);
}

/// An amount, split into its number and what stands around it.
struct Parts {
  std::string_view number;
  std::string_view symbol;
  bool negative = false;
};

Result<Parts> split(std::string_view text) {
  auto first = static_cast<std::size_t>(std::ranges::find_if(text, is_digit) - text.begin());
  if (first == text.size()) return malformed("the amount is not a number");
  std::size_t end = text.size();
  while (!is_digit(text[end - 1])) --end;
  // The point of ".50" is the number's, and that of "MT.50" may be the symbol's.
  const bool after_letter = first > 1 && static_cast<unsigned char>(text[first - 2]) >= 'A' &&
                            static_cast<unsigned char>(text[first - 2]) <= 'z';
  if (first > 0 && is_mark(text[first - 1]) && !after_letter) --first;

  Parts parts{.number = text.substr(first, end - first)};
  std::string_view before = trim_blanks(text.substr(0, first));
  std::string_view after = trim_blanks(text.substr(end));
  if (before.empty() && after.empty()) return parts;
  const auto take_sign = [&](std::string_view sign) {
    return take_either_end(before, sign) || take_either_end(after, sign);
  };
  if (take_either_end(before, "(")) {
    if (!take_either_end(after, ")")) return malformed("the amount's parenthesis is not closed");
    parts.negative = true;
  } else if (!take_sign("+")) {
    parts.negative = take_sign("-") || take_sign("\u2212") || take_sign("\u2013");
  }
  if (!before.empty() && !after.empty()) return malformed("the amount is not a number");
  parts.symbol = before.empty() ? after : before;
  return parts;
}

bool symbol_agrees(std::string_view symbol, Currency currency) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> symbols{{
      {"MT", "MZN"},
      {"MTN", "MZN"},
      {"€", "EUR"},
      {"£", "GBP"},
      {"US$", "USD"},
      {"$", "USD AUD CAD HKD MXN NAD NZD SGD"},
      {"R", "ZAR"},
      {"R$", "BRL"},
      {"KZ", "AOA"},
      {"¥", "JPY CNY"},
      {"₹", "INR"},
      {"₦", "NGN"},
  }};
  const std::string written = to_upper(symbol);
  const std::string code = currency_code(currency);
  return written == code || std::ranges::any_of(symbols, [&](const auto& known) {
           return known.first == written && known.second.find(code) != std::string_view::npos;
         });
}

/// Leaves digits, points, commas, and one spelling each of a space and an apostrophe.
Result<std::string> simplify(std::string_view number) {
  constexpr std::string_view curly_apostrophe = "\u2019";
  std::string simple;
  while (!number.empty()) {
    const char c = number.front();
    std::size_t size = 1;
    if (is_digit(c) || is_mark(c) || c == '\'') {
      simple += c;
    } else if (const std::size_t blank = leading_blank_size(number);
               blank > 0 && (c == ' ' || blank > 1)) {
      simple += ' ';
      size = blank;
    } else if (number.starts_with(curly_apostrophe)) {
      simple += '\'';
      size = curly_apostrophe.size();
    } else if ((c == 'e' || c == 'E') &&
               number.find_first_not_of("+-0123456789", 1) == std::string_view::npos) {
      return malformed(
          "the amount is in scientific notation, which may have lost digits; format "
          "the column as a number with its decimals");
    } else {
      return malformed("the amount is not a number");
    }
    number.remove_prefix(size);
  }
  return simple;
}

/// Digits alone, or groups of three after a first group that does not start with zero.
bool is_well_grouped(std::string_view whole) {
  const auto first =
      static_cast<std::size_t>(std::ranges::find_if_not(whole, is_digit) - whole.begin());
  if (first == whole.size()) return true;
  if (first == 0 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0) return false;
  for (std::size_t at = first; at < whole.size(); at += 4) {
    if (whole[at] != whole[first] || !all_digits(whole.substr(at + 1, 3))) return false;
  }
  return true;
}

struct Number {
  std::string text;                          ///< Simplified.
  DecimalMark shown = DecimalMark::unknown;  ///< The only mark with which it can be read.
  bool ambiguous = false;                    ///< It can be read with either, to different values.
};

Result<Number> analyse(std::string_view written) {
  auto simple = simplify(written);
  if (!simple) return fail(simple);
  const std::string_view text = *simple;
  const std::size_t last = text.find_last_of(".,");
  const bool reads_whole = is_well_grouped(text);
  const bool reads_decimal = last != std::string_view::npos && text.find(text[last]) == last &&
                             all_digits(text.substr(last + 1)) &&
                             is_well_grouped(text.substr(0, last));
  if (!reads_whole && !reads_decimal) {
    return malformed("the amount's digits are not in groups of three before one decimal mark");
  }
  Number number{.ambiguous = reads_whole && reads_decimal};
  if (last != std::string_view::npos && !number.ambiguous) {
    number.shown = reads_decimal ? mark_of(text[last]) : other_mark(text[last]);
  }
  number.text = std::move(*simple);
  return number;
}

Result<std::int64_t> to_minor_units(std::string_view text, DecimalMark mark, Currency currency) {
  const std::size_t at = text.find(mark == DecimalMark::comma ? ',' : '.');
  const std::string_view fraction = at == std::string_view::npos ? "" : text.substr(at + 1);
  const auto places = static_cast<std::size_t>(exponent(currency));
  if (fraction.find_first_not_of('0', places) != std::string_view::npos) {
    return fail(ErrorCode::invalid_value, "",
                fmt::format("the amount has more than the {} decimals of {}", places,
                            currency_code(currency)));
  }
  std::int64_t units = 0;
  const auto append = [&](char digit) {
    units = std::min(units * 10 + (digit - '0'), max_amount + 1);
  };
  for (const char c : text.substr(0, at)) {
    if (is_digit(c)) append(c);
  }
  for (std::size_t place = 0; place < places; ++place) {
    append(place < fraction.size() ? fraction[place] : '0');
  }
  if (units > max_amount) {
    return fail(ErrorCode::limit_exceeded, "",
                "the amount is above the limit of " + format_money({max_amount, currency}));
  }
  return units;
}

}  // namespace

void AmountReader::learn(std::string_view text) {
  const auto parts = split(text);
  if (!parts) return;
  if (const auto number = analyse(parts->number)) {
    saw_point_ = saw_point_ || number->shown == DecimalMark::point;
    saw_comma_ = saw_comma_ || number->shown == DecimalMark::comma;
  }
}

Result<DecimalMark> AmountReader::settle(DecimalMark shown, bool ambiguous) const {
  if (stated_ != DecimalMark::unknown) {
    if (shown == DecimalMark::unknown || shown == stated_) return stated_;
    return malformed(fmt::format("the amount does not fit the stated decimal {}",
                                 stated_ == DecimalMark::point ? "point" : "comma"));
  }
  if (!ambiguous) return shown;
  if (saw_point_ != saw_comma_) return saw_point_ ? DecimalMark::point : DecimalMark::comma;
  return malformed(fmt::format(
      "the amount is ambiguous: its mark may set off thousands or decimals, and {}; write it "
      "without a thousands mark, or state the decimal mark",
      saw_point_ ? "the file uses both decimal marks" : "no other amount shows which"));
}

Result<std::int64_t> AmountReader::read(std::string_view text, Currency currency) const {
  if (trim_blanks(text).empty()) return fail(ErrorCode::required, "", "the amount is missing");
  if (!is_known(currency)) return fail(ErrorCode::invalid_value, "", "the currency is unknown");
  const auto parts = split(text);
  if (!parts) return fail(parts);
  const auto number = analyse(parts->number);
  if (!number) return fail(number);
  if (!parts->symbol.empty() && !symbol_agrees(parts->symbol, currency)) {
    return malformed(fmt::format("what stands beside the amount is not one sign or a symbol of {}",
                                 currency_code(currency)));
  }
  const auto mark = settle(number->shown, number->ambiguous);
  if (!mark) return fail(mark);
  const auto units = to_minor_units(number->text, *mark, currency);
  return units && parts->negative ? -*units : units;
}

}  // namespace base
