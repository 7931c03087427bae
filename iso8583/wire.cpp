#include "iso8583/wire.hpp"

#include <array>
#include <span>

#include "iso8583/code_page.hpp"

namespace iso8583::wire {
namespace {

constexpr std::string_view hex_digits = "0123456789ABCDEF";
constexpr std::string_view bcd_characters = "0123456789ABC=EF";
constexpr unsigned separator_nibble = 0xD;
constexpr std::uint8_t not_hex = 0xFF;

consteval CodePage::Table hex_values(std::size_t zero, std::size_t upper_a, std::size_t lower_a) {
  CodePage::Table values{};
  values.fill(not_hex);
  for (std::uint8_t i = 0; i < 10; ++i) values[zero + i] = i;
  for (std::uint8_t i = 10; i < 16; ++i) values[upper_a + i - 10] = values[lower_a + i - 10] = i;
  return values;
}

constexpr CodePage::Table ascii_hex_values = hex_values('0', 'A', 'a');
constexpr CodePage::Table ebcdic_hex_values = hex_values(0xF0, 0xC1, 0x81);

constexpr unsigned byte_of(char c) { return static_cast<unsigned char>(c); }
constexpr bool is_sign(char c) { return c == 'C' || c == 'D'; }
constexpr bool is_separator(char c) { return c == '=' || c == 'D' || c == 'd'; }

/// `out` may be where `bytes` are.
void translate(const CodePage::Table& table, std::string_view bytes, char* out) {
  for (const char c : bytes) *out++ = static_cast<char>(table[byte_of(c)]);
}

/// Checks a track, and makes each of its separators `separator`.
bool set_separators(std::span<char> track, char separator) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  for (std::size_t at = 0; at < track.size();) {
    if (track.size() - at >= word && non_digits<std::uint64_t>(&track[at]) == 0) {
      at += word;
      continue;
    }
    while (at < track.size() && base::is_digit(track[at])) ++at;
    if (at == track.size()) break;
    if (!is_separator(track[at])) return false;
    track[at++] = separator;
  }
  return true;
}

/// Checks characters against their type, in place.
bool conform(FieldType type, std::span<char> characters, char separator) {
  const std::string_view text(characters.data(), characters.size());
  switch (type) {
    case FieldType::numeric: return only_digits(text);
    case FieldType::track: return set_separators(characters, separator);
    case FieldType::signed_amount:
      return text.size() > 1 && is_sign(text[0]) && only_digits(text.substr(1));
    default: return true;
  }
}

/// Digits cannot keep padding such as spaces, as text does, and still be digits.
std::span<char> without_foreign_padding(const Format& format, std::span<char> value) {
  const bool digits = format.type == FieldType::numeric || format.type == FieldType::track;
  if (!digits || base::is_digit(format.pad)) return value;
  while (format.pad_side == Side::left && !value.empty() && value.front() == format.pad) {
    value = value.subspan(1);
  }
  while (format.pad_side == Side::right && !value.empty() && value.back() == format.pad) {
    value = value.first(value.size() - 1);
  }
  return value;
}

bool unpack_hex(const CodePage::Table& values, std::string_view hex, char* out) {
  unsigned seen = 0;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    const unsigned high = values[byte_of(hex[at])];
    const unsigned low = values[byte_of(hex[at + 1])];
    seen |= high | low;
    *out++ = static_cast<char>(high << 4U | low);
  }
  return seen != not_hex;
}

void pack_hex(std::string_view bytes, char* out) {
  for (const char c : bytes) {
    *out++ = hex_digits[byte_of(c) >> 4U];
    *out++ = hex_digits[byte_of(c) & 0xFU];
  }
}

/// Returns the number of digits. A nibble that is no digit comes out as a character that is none.
std::optional<std::size_t> unpack_bcd(const Format& format, std::string_view bytes,
                                      std::size_t digits, char* out) {
  if (bytes.empty()) return 0;
  const bool left = format.nibble_side == Side::left;
  const unsigned edge = left ? byte_of(bytes.front()) >> 4U : byte_of(bytes.back()) & 0xFU;
  const bool is_filler = edge == 0xF || (edge > 9 && edge == format.nibble);
  if (digits % 2 != 0) {
    if (!is_filler && edge != 0 && edge != format.nibble) return std::nullopt;
  } else if (format.prefix_digits != 0 && format.prefix_counts_bytes && is_filler) {
    --digits;
  }
  const std::size_t first = left ? digits % 2 : 0;
  for (std::size_t at = first; at < first + digits; ++at) {
    *out++ = bcd_characters[byte_of(bytes[at / 2]) >> (at % 2 == 0 ? 4U : 0U) & 0xFU];
  }
  return digits;
}

bool pack_bcd(const Format& format, std::string_view digits, char* out) {
  bool half_full = format.nibble_side == Side::left && digits.size() % 2 != 0;
  unsigned high = format.nibble;
  for (const char c : digits) {
    unsigned nibble = byte_of(c) - '0';
    if (nibble > 9) {
      if (format.type != FieldType::track || !is_separator(c)) return false;
      nibble = separator_nibble;
    }
    if (half_full) *out++ = static_cast<char>(high << 4U | nibble);
    high = nibble;
    half_full = !half_full;
  }
  if (half_full) *out = static_cast<char>(high << 4U | format.nibble);
  return true;
}

/// Undoes the encoding, and returns how many characters or bytes that gave.
std::optional<std::size_t> decode_body(const Format& format, const Extent& extent, char* out) {
  if (format.encoding == Encoding::bcd) {
    const std::size_t sign = format.type == FieldType::signed_amount ? 1 : 0;
    std::copy_n(extent.body.begin(), sign, out);
    const auto digits =
        unpack_bcd(format, extent.body.substr(sign), extent.length - sign, out + sign);
    return digits ? std::optional(sign + *digits) : std::nullopt;
  }
  if (is_hex(format.encoding)) {
    const auto& values = format.encoding == Encoding::hex ? ascii_hex_values : ebcdic_hex_values;
    if (!unpack_hex(values, extent.body, out)) return std::nullopt;
  } else if (is_code_page(format.encoding)) {
    translate(code_page(format.encoding).to_latin1, extent.body, out);
  } else {
    std::ranges::copy(extent.body, out);
  }
  return extent.length;
}

}  // namespace

std::optional<std::string_view> unpack(const Format& format, const Extent& extent, char* out) {
  const auto size = decode_body(format, extent, out);
  if (!size) return std::nullopt;
  const std::span<char> value = without_foreign_padding(format, {out, *size});
  if (!conform(format.type, value, '=')) return std::nullopt;
  return std::string_view(value.data(), value.size());
}

bool pack(const Format& format, std::string_view value, char* out) {
  if (format.encoding == Encoding::bcd) {
    if (format.type != FieldType::signed_amount) return pack_bcd(format, value, out);
    *out = value.front();
    return is_sign(*out) && pack_bcd(format, value.substr(1), out + 1);
  }
  if (is_hex(format.encoding)) {
    pack_hex(value, out);
  } else {
    std::ranges::copy(value, out);
    const std::span<char> content = without_foreign_padding(format, {out, value.size()});
    if (!conform(format.type, content, format.separator)) return false;
  }
  if (is_code_page(format.encoding) || format.encoding == Encoding::ebcdic_hex) {
    translate(code_page(format.encoding).from_latin1, {out, body_size(format, value.size())}, out);
  }
  return true;
}

bool pad_and_pack(const Format& format, std::string_view value, char* out) {
  char* const padded = out + body_size(format, format.length);
  std::fill_n(padded, format.length, format.pad);
  if (format.type == FieldType::signed_amount) {
    if (value.size() < 2) return false;
    *padded = value.front();
    value.remove_prefix(1);
  }
  std::ranges::copy(value,
                    padded + (format.pad_side == Side::left ? format.length - value.size() : 0));
  return pack(format, {padded, format.length}, out);
}

}  // namespace iso8583::wire
