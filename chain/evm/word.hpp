#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

// The EVM's values and their written forms. Pure. Errors leave `field` to the caller, and never
// repeat the text.
namespace chain {

/// `<` on these compares signed chars. For the EVM's order, compare their `bytes_of`.
using Address = std::array<char, 20>;
/// A hash, or an unsigned number with its most significant byte first.
using Word = std::array<char, 32>;

/// Points into the array.
template <std::size_t N>
[[nodiscard]] constexpr std::string_view bytes_of(const std::array<char, N>& value) {
  return {value.data(), N};
}

/// Empty unless there are exactly as many bytes as an Address or a Word has.
template <class Array>
[[nodiscard]] constexpr std::optional<Array> from_bytes(std::string_view bytes) {
  Array value{};
  if (bytes.size() != value.size()) return std::nullopt;
  bytes.copy(value.data(), value.size());
  return value;
}

[[nodiscard]] Word word_of(std::uint64_t number);
[[nodiscard]] Word word_of(const Address& address);

/// Saturates at base::max_amount.
[[nodiscard]] std::int64_t amount_of(const Word& word);
/// Empty if it does not fit.
[[nodiscard]] std::optional<std::uint64_t> number_of(const Word& word);
/// Empty unless the first twelve bytes are zero.
[[nodiscard]] std::optional<Address> address_in(const Word& word);
/// Wei as whole gwei, rounded down. Saturates at base::max_amount.
[[nodiscard]] std::int64_t gwei_of(const Word& wei);

/// 0x and lower case.
[[nodiscard]] std::string format_hex(std::string_view bytes);
[[nodiscard]] std::string format_word(const Word& word);
/// With the checksum of EIP-55.
[[nodiscard]] std::string format_address(const Address& address);
[[nodiscard]] std::string format_decimal(const Word& word);

/// 0x and an even number of digits in either case. All four ignore blanks around the text.
[[nodiscard]] base::Result<std::string> parse_hex(std::string_view text);
/// 0x and 64 digits.
[[nodiscard]] base::Result<Word> parse_word(std::string_view text);
/// 0x and 40 digits. If its letters are of both cases, they must be the checksum of EIP-55.
[[nodiscard]] base::Result<Address> parse_address(std::string_view text);
/// From 0 to 2^256 - 1.
[[nodiscard]] base::Result<Word> parse_decimal(std::string_view text);

}  // namespace chain
