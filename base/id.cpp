#include "base/id.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace base {
namespace {

constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz234567";
constexpr std::size_t mark_letters = 8;
constexpr std::size_t number_letters = 13;

// Multiplying spreads neighbouring numbers apart, so that a mistyped id names no other row.
constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;
constexpr std::uint64_t gather = 0xF1DE83E19937733D;
static_assert(spread * gather == 1);

void append_letters(std::string& text, std::uint64_t bits, std::size_t letters) {
  while (letters-- > 0) text += alphabet[(bits >> (5 * letters)) & 31U];
}

}  // namespace

std::string PublicIds::format(std::string_view prefix, std::uint64_t number) const {
  std::string text(prefix);
  text += '_';
  append_letters(text, deployment_, mark_letters);
  append_letters(text, (number * spread) ^ deployment_, number_letters);
  return text;
}

std::optional<std::uint64_t> PublicIds::parse(std::string_view prefix,
                                              std::string_view text) const {
  if (text.size() < number_letters) return std::nullopt;
  std::uint64_t bits = 0;
  for (const char letter : text.substr(text.size() - number_letters)) {
    bits = bits << 5U | (alphabet.find(letter) & 31U);
  }
  const std::uint64_t number = (bits ^ deployment_) * gather;
  if (number == 0 || format(prefix, number) != text) return std::nullopt;
  return number;
}

bool is_slug(std::string_view text) {
  const auto plain = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z'); };
  return !text.empty() && text.size() <= 40 && plain(text.front()) &&
         std::ranges::all_of(text, [&](char c) { return plain(c) || c == '-' || c == '_'; });
}

}  // namespace base
