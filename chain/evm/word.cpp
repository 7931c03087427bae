#include "chain/evm/word.hpp"

#include <algorithm>

#include "base/money.hpp"
#include "base/text.hpp"
#include "chain/evm/keccak.hpp"

namespace chain {
namespace {

/// Divides in place, and returns the remainder.
std::uint64_t divide(Word& word, std::uint32_t divisor) {
  std::uint64_t rest = 0;
  for (char& byte : word) {
    rest = rest << 8U | static_cast<unsigned char>(byte);
    byte = static_cast<char>(rest / divisor);
    rest %= divisor;
  }
  return rest;
}

/// False on overflow.
bool append_digit(Word& word, char digit) {
  auto carry = static_cast<unsigned>(digit - '0');
  for (auto byte = word.rbegin(); byte != word.rend(); ++byte) {
    carry += static_cast<unsigned char>(*byte) * 10U;
    *byte = static_cast<char>(carry & 0xFFU);
    carry >>= 8U;
  }
  return carry == 0;
}

template <class Array>
std::optional<Array> parse_exactly(std::string_view text) {
  const auto bytes = parse_hex(text);
  return bytes ? from_bytes<Array>(*bytes) : std::nullopt;
}

auto misspelt(std::string message) {
  return base::fail(base::ErrorCode::invalid_format, "", std::move(message));
}

}  // namespace

Word word_of(std::uint64_t number) {
  Word word{};
  for (auto byte = word.rbegin(); number != 0; number >>= 8U) {
    *byte++ = static_cast<char>(number & 0xFFU);
  }
  return word;
}

Word word_of(const Address& address) {
  Word word{};
  std::ranges::copy_backward(address, word.end());
  return word;
}

std::optional<std::uint64_t> number_of(const Word& word) {
  std::uint64_t number = 0;
  for (const char byte : word) {
    if (number >> 56U != 0) return std::nullopt;
    number = number << 8U | static_cast<unsigned char>(byte);
  }
  return number;
}

std::int64_t amount_of(const Word& word) {
  constexpr auto most = static_cast<std::uint64_t>(base::max_amount);
  return static_cast<std::int64_t>(std::min(number_of(word).value_or(most), most));
}

std::optional<Address> address_in(const Word& word) {
  constexpr std::size_t padding = sizeof(Word) - sizeof(Address);
  if (bytes_of(word).find_first_not_of('\0') < padding) return std::nullopt;
  return from_bytes<Address>(bytes_of(word).substr(padding));
}

std::int64_t gwei_of(const Word& wei) {
  Word gwei = wei;
  divide(gwei, 1'000'000'000);
  return amount_of(gwei);
}

std::string format_hex(std::string_view bytes) {
  return "0x" + base::to_lower(base::to_hex(bytes));
}

std::string format_word(const Word& word) { return format_hex(bytes_of(word)); }

std::string format_address(const Address& address) {
  std::string digits = base::to_lower(base::to_hex(bytes_of(address)));
  const Word hash = keccak256(digits);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const unsigned high_bit = i % 2 == 0 ? 0x80U : 0x08U;
    if (digits[i] >= 'a' && (static_cast<unsigned char>(hash[i / 2]) & high_bit) != 0) {
      digits[i] = static_cast<char>(digits[i] - 'a' + 'A');
    }
  }
  return "0x" + digits;
}

std::string format_decimal(const Word& word) {
  std::string digits;
  Word rest = word;
  do {
    digits += static_cast<char>('0' + divide(rest, 10));
  } while (rest != Word{});
  return {digits.rbegin(), digits.rend()};
}

base::Result<std::string> parse_hex(std::string_view text) {
  text = base::trim(text);
  const bool marked = text.starts_with("0x") || text.starts_with("0X");
  auto bytes = marked ? base::from_hex(text.substr(2)) : std::nullopt;
  if (!bytes) return misspelt("must be 0x and an even number of hex digits");
  return *std::move(bytes);
}

base::Result<Word> parse_word(std::string_view text) {
  const auto word = parse_exactly<Word>(text);
  if (!word) return misspelt("must be 0x and 64 hex digits");
  return *word;
}

base::Result<Address> parse_address(std::string_view text) {
  const auto address = parse_exactly<Address>(text);
  if (!address) return misspelt("must be an address: 0x and 40 hex digits");
  const std::string_view digits = base::trim(text).substr(2);
  if (digits != base::to_lower(digits) && digits != base::to_upper(digits) &&
      digits != format_address(*address).substr(2)) {
    return misspelt("has a wrong checksum (EIP-55), so it may be mistyped");
  }
  return *address;
}

base::Result<Word> parse_decimal(std::string_view text) {
  text = base::trim(text);
  if (!base::all_digits(text)) return misspelt("must be a whole number in decimal digits");
  Word word{};
  for (const char digit : text) {
    if (!append_digit(word, digit)) {
      return base::fail(base::ErrorCode::invalid_value, "", "must be less than 2^256");
    }
  }
  return word;
}

}  // namespace chain
