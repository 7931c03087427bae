#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Bytes travel as std::string and std::string_view throughout, whether or not they are text.
namespace base {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// False for empty text.
[[nodiscard]] constexpr bool all_digits(std::string_view text) {
  for (const char c : text) {
    if (!is_digit(c)) return false;
  }
  return !text.empty();
}

/// One to 19 decimal digits and nothing else.
[[nodiscard]] constexpr std::optional<std::uint64_t> parse_digits(std::string_view text) {
  if (text.empty() || text.size() > 19) return std::nullopt;
  std::uint64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + static_cast<std::uint64_t>(c - '0');
  }
  return value;
}

/// Without leading and trailing ASCII white space.
[[nodiscard]] constexpr std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Both change ASCII letters only.
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);

/// Upper case.
[[nodiscard]] std::string to_hex(std::string_view bytes);
/// Takes either case.
[[nodiscard]] std::optional<std::string> from_hex(std::string_view hex);

[[nodiscard]] bool is_utf8(std::string_view bytes);

[[nodiscard]] std::string latin1_to_utf8(std::string_view latin1);

/// The longest start of the text that fits and does not end within a UTF-8 character. Bytes that
/// are not UTF-8 count as a character each.
[[nodiscard]] std::string_view cut_utf8(std::string_view text, std::size_t max_bytes);

/// Valid UTF-8 with no control character, safe for a terminal, a log line or JSON. Bytes that are
/// not UTF-8 are read as Latin-1, and control characters become U+FFFD.
[[nodiscard]] std::string printable(std::string_view bytes);

}  // namespace base
