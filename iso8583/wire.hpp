#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/result.hpp"
#include "base/text.hpp"
#include "iso8583/fault.hpp"
#include "iso8583/format.hpp"

// One value to and from its bytes, for the rest of this folder. Nothing here allocates. What every
// field of every message passes through is inline.
namespace iso8583::wire {

[[nodiscard]] constexpr std::uint64_t read_big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

constexpr void write_big_endian(std::uint64_t value, std::size_t size, char* out) {
  for (; size > 0; value >>= 8U) out[--size] = static_cast<char>(value);
}

/// Non-zero unless all the bytes of the word at `at` are ASCII digits.
template <class Word>
[[nodiscard]] inline Word non_digits(const char* at) {
  constexpr Word ones = ~Word{0} / 0xFF;
  Word word = 0;
  std::memcpy(&word, at, sizeof word);
  word ^= ones * '0';
  return (word | (word + ones * 6)) & (ones * 0xF0);
}

/// True for empty text. Checks a word at a time, and lets the last word overlap the one before.
[[nodiscard]] inline bool only_digits(std::string_view text) {
  const char* const at = text.data();
  const std::size_t size = text.size();
  if (size < 4) return size == 0 || base::all_digits(text);
  if (size < 8) {
    return (non_digits<std::uint32_t>(at) | non_digits<std::uint32_t>(at + size - 4)) == 0;
  }
  auto others = non_digits<std::uint64_t>(at + size - 8);
  for (std::size_t i = 0; i + 8 < size; i += 8) others |= non_digits<std::uint64_t>(at + i);
  return others == 0;
}

/// The bytes that a length of `digits` digits takes.
[[nodiscard]] constexpr std::size_t length_size(Encoding encoding, std::size_t digits) {
  return encoding == Encoding::bcd || encoding == Encoding::binary ? (digits + 1) / 2 : digits;
}

/// The greatest length that fits there.
[[nodiscard]] constexpr std::size_t max_length(Encoding encoding, std::size_t digits) {
  if (encoding == Encoding::binary) {
    return (std::size_t{1} << (8 * length_size(encoding, digits))) - 1;
  }
  std::size_t limit = 1;
  for (std::size_t i = 0; i < digits; ++i) limit *= 10;
  return limit - 1;
}

[[nodiscard]] inline std::optional<std::size_t> read_length(Encoding encoding,
                                                            std::string_view bytes) {
  if (encoding == Encoding::binary) return read_big_endian(bytes);
  const unsigned zero = encoding == Encoding::ascii ? '0' : 0xF0;
  std::size_t length = 0;
  for (const char c : bytes) {
    const unsigned byte = static_cast<unsigned char>(c);
    if (encoding == Encoding::bcd) {
      if (byte >> 4U > 9 || (byte & 0xFU) > 9) return std::nullopt;
      length = length * 100 + std::size_t{byte >> 4U} * 10 + (byte & 0xFU);
    } else {
      if (byte - zero > 9) return std::nullopt;
      length = length * 10 + (byte - zero);
    }
  }
  return length;
}

/// Fills `size` bytes.
inline void write_length(Encoding encoding, std::size_t length, std::size_t size, char* out) {
  if (encoding == Encoding::binary) {
    write_big_endian(length, size, out);
  } else if (encoding == Encoding::bcd) {
    for (; size > 0; length /= 100) {
      out[--size] = static_cast<char>((length / 10 % 10) << 4U | length % 10);
    }
  } else {
    const std::size_t zero = encoding == Encoding::ascii ? '0' : 0xF0;
    for (; size > 0; length /= 10) out[--size] = static_cast<char>(zero + length % 10);
  }
}

/// What the prefix says of a value of `length` digits, characters or bytes.
[[nodiscard]] constexpr std::size_t prefix_count(const Format& format, std::size_t length) {
  if (format.prefix_counts_bytes) {
    return format.encoding == Encoding::bcd ? (length + 1) / 2 : length;
  }
  return is_hex(format.encoding) ? 2 * length : length;
}

/// The bytes that such a value takes, less its prefix.
[[nodiscard]] constexpr std::size_t body_size(const Format& format, std::size_t length) {
  if (format.encoding <= Encoding::binary) return length;
  if (format.encoding != Encoding::bcd) return is_hex(format.encoding) ? 2 * length : length;
  // The sign keeps a whole byte.
  return format.type == FieldType::signed_amount ? 1 + length / 2 : (length + 1) / 2;
}

/// Where a value lies at the start of some input.
struct Extent {
  std::string_view body;
  std::size_t size = 0;    ///< Of the prefix and the body.
  std::size_t length = 0;  ///< Unpacking writes at most this many bytes.
};

/// Reads the prefix, if there is one, and checks that the body is all there.
[[nodiscard]] [[gnu::always_inline]] inline base::Result<Extent, FaultKind> measure(
    const Format& format, std::string_view input) {
  std::size_t length = format.length;
  std::size_t prefix = 0;
  if (format.prefix_digits != 0) {
    prefix = length_size(format.prefix_encoding, format.prefix_digits);
    if (input.size() < prefix) return tl::unexpected(FaultKind::truncated);
    const auto count = read_length(format.prefix_encoding, input.substr(0, prefix));
    if (!count) return tl::unexpected(FaultKind::bad_length_prefix);
    if (*count > prefix_count(format, length)) return tl::unexpected(FaultKind::over_length);
    length = *count;
    if (format.prefix_counts_bytes) {
      if (format.encoding == Encoding::bcd)
        length = std::min<std::size_t>(2 * length, format.length);
    } else if (is_hex(format.encoding)) {
      if (length % 2 != 0) return tl::unexpected(FaultKind::bad_length_prefix);
      length /= 2;
    }
  }
  const std::size_t body = body_size(format, length);
  if (input.size() - prefix < body) return tl::unexpected(FaultKind::truncated);
  return Extent{{input.data() + prefix, body}, prefix + body, length};
}

/// Whether `bytes` are valid, and the same on the wire as in a Message.
[[nodiscard]] inline bool is_verbatim(const Format& format, std::string_view bytes) {
  if (format.encoding > Encoding::binary) return false;
  if (format.type == FieldType::numeric) return only_digits(bytes);
  return format.type == FieldType::text || format.type == FieldType::binary;
}

/// Converts a body into `out`, and returns the value, which lies within `extent.length` bytes of
/// `out`. Empty if it has a character that the format forbids.
[[nodiscard]] std::optional<std::string_view> unpack(const Format& format, const Extent& extent,
                                                     char* out);

/// Writes the body for `value`, which is already padded. False if it has a forbidden character.
[[nodiscard]] bool pack(const Format& format, std::string_view value, char* out);

/// The same for a value that is too short for its fixed field. `out` needs `format.length` spare
/// bytes after the body.
[[nodiscard]] bool pad_and_pack(const Format& format, std::string_view value, char* out);

}  // namespace iso8583::wire
