#include "base/pan.hpp"

#include <vector>

#include "base/text.hpp"

namespace base {
namespace {

constexpr std::size_t shortest_issued_pan = 12;

int luhn_sum(std::string_view digits, bool double_last) {
  int sum = 0;
  bool doubled = double_last;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, doubled = !doubled) {
    const int value = (*digit - '0') * (doubled ? 2 : 1);
    sum += value > 9 ? value - 9 : value;
  }
  return sum;
}

/// Masks the longest card number that starts at `start` and ends where a group of digits ends.
void mask_from(std::string_view text, std::size_t start, std::string& masked) {
  std::string digits;
  std::vector<std::size_t> places;
  std::size_t longest = 0;
  for (std::size_t at = start; digits.size() < Pan::max_digits;) {
    digits += text[at];
    places.push_back(at++);
    if (at < text.size() && is_digit(text[at])) continue;
    if (digits.size() >= shortest_issued_pan && passes_luhn(digits)) longest = digits.size();
    const bool grouped =
        at + 1 < text.size() && (text[at] == ' ' || text[at] == '-') && is_digit(text[at + 1]);
    if (!grouped) break;
    ++at;
  }
  const std::string shown = mask_pan(std::string_view(digits).substr(0, longest));
  for (std::size_t i = 0; i < longest; ++i) {
    if (shown[i] == '*') masked[places[i]] = '*';
  }
}

}  // namespace

std::optional<Pan> Pan::parse(std::string_view digits) {
  if (digits.size() < min_digits || digits.size() > max_digits || !all_digits(digits)) {
    return std::nullopt;
  }
  return Pan(digits);
}

std::string Pan::masked() const { return mask_pan(reveal()); }

bool passes_luhn(std::string_view digits) {
  return all_digits(digits) && luhn_sum(digits, false) % 10 == 0;
}

char luhn_check_digit(std::string_view digits_before_it) {
  return static_cast<char>('0' + (10 - luhn_sum(digits_before_it, true) % 10) % 10);
}

std::string mask_pan(std::string_view digits) {
  const std::size_t head = digits.size() >= 15 ? 6 : 0;
  const std::size_t tail = digits.size() >= shortest_issued_pan ? 4 : 0;
  const std::size_t hidden = digits.size() - head - tail;
  return std::string(digits).replace(head, hidden, hidden, '*');
}

std::string mask_pans_in(std::string_view text) {
  std::string masked(text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_digit(text[at]) && (at == 0 || !is_digit(text[at - 1]))) mask_from(text, at, masked);
  }
  return masked;
}

}  // namespace base
