#include "wallets/friendly_id.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace wallets {
namespace {

char damm_digit(std::string_view digits) {
  constexpr std::string_view quasigroup[] = {"0317598642", "7092154863", "4206871359", "1750983426",
                                             "6123045978", "3674209581", "5869720134", "8945362017",
                                             "9438617205", "2581436790"};
  char interim = '0';
  for (const char digit : digits) {
    interim = quasigroup[interim - '0'][static_cast<std::size_t>(digit - '0')];
  }
  return interim;
}

}  // namespace

std::string format_friendly_id(char letter, std::uint64_t number) {
  const std::string digits = fmt::format("{:07}", number);
  return letter + digits + damm_digit(digits);
}

std::optional<std::uint64_t> parse_friendly_id(char letter, std::string_view text) {
  std::string bare = base::to_upper(text);
  std::erase_if(bare, [](char c) { return c == ' ' || c == '.' || c == '-'; });
  if (bare.size() < 2) return std::nullopt;
  const auto number = base::parse_digits(std::string_view(bare).substr(1, bare.size() - 2));
  return number && format_friendly_id(letter, *number) == bare ? number : std::nullopt;
}

}  // namespace wallets
