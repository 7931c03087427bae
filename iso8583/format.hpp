#pragma once

#include <cstdint>

namespace iso8583 {

enum class FieldType : std::uint8_t {
  numeric,        ///< `n`: decimal digits.
  track,          ///< `z`: digits and separators.
  text,           ///< `t`: any characters.
  signed_amount,  ///< `x`: C or D, then digits.
  binary,         ///< `b`: bytes.
};

enum class Encoding : std::uint8_t {
  ascii,
  binary,
  bcd,
  hex,
  ebcdic_hex,
  ebcdic_037,
  ebcdic_500,
  ebcdic_1047,
};

[[nodiscard]] constexpr bool is_hex(Encoding encoding) {
  return encoding == Encoding::hex || encoding == Encoding::ebcdic_hex;
}

[[nodiscard]] constexpr bool is_code_page(Encoding encoding) {
  return encoding >= Encoding::ebcdic_037;
}

enum class Side : std::uint8_t { none, left, right };

/// How one value lies on the wire.
struct Format {
  /// The fixed or greatest length in digits, characters or, for `b`, bytes. Zero if undefined.
  std::uint32_t length = 0;
  FieldType type = FieldType::text;
  Encoding encoding = Encoding::ascii;

  /// Zero for a fixed field. BCD and binary prefixes take a byte for every two digits.
  std::uint8_t prefix_digits = 0;
  Encoding prefix_encoding = Encoding::ascii;
  /// Whether the prefix counts pairs of BCD digits or hex characters, instead of single ones.
  bool prefix_counts_bytes = false;

  /// What fills a short value of a fixed field.
  Side pad_side = Side::none;
  char pad = ' ';
  /// What fills the last half byte of an odd number of BCD digits.
  Side nibble_side = Side::left;
  std::uint8_t nibble = 0;

  /// What is sent between the parts of a track that travels as text.
  char separator = '=';
};

}  // namespace iso8583
