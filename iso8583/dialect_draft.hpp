#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "iso8583/dialect.hpp"

// What dialect files say, before defaults are applied and the whole is checked. A file is read
// over the draft of the dialect that it extends.
namespace iso8583::draft {

/// The keys that both a field and a type's defaults may have.
struct WireOptions {
  std::optional<Encoding> encoding;
  std::optional<Encoding> prefix_encoding;
  std::optional<bool> prefix_counts_bytes;
  std::optional<Side> pad_side;
  std::optional<char> pad;
  std::optional<Side> nibble_side;
  std::optional<std::uint8_t> nibble;
  std::optional<char> separator;

  friend bool operator==(const WireOptions&, const WireOptions&) = default;
};

/// Such as "LL n19".
struct Shape {
  FieldType type = FieldType::text;
  std::uint8_t prefix_digits = 0;
  std::uint32_t length = 0;
};

struct Field {
  std::string key;
  std::string place;  ///< The file and line that last changed it.
  std::string name;
  std::optional<Shape> shape;
  WireOptions wire;
  std::optional<Secrecy> secrecy;

  std::optional<LayoutKind> layout;
  std::optional<std::size_t> skip;
  std::optional<std::size_t> tag_size;
  std::optional<std::size_t> length_size;
  std::optional<std::size_t> bitmap_bytes;
  std::optional<Encoding> bitmap_encoding;
  std::vector<Field> subfields;
};

struct File {
  Edition edition = Edition::iso1987;
  Encoding mti_encoding = Encoding::ascii;
  Encoding bitmap_encoding = Encoding::hex;
  Encoding prefix_encoding = Encoding::ascii;
  bool always_secondary_bitmap = false;
  std::map<FieldType, WireOptions> defaults;
  WireOptions variable_numeric_defaults;
  std::vector<Field> fields;
};

/// Checks each key and value on its own.
[[nodiscard]] base::Result<File> read(std::string_view toml, std::string_view file_name);

/// Applies the defaults, and checks that each field's keys go together.
[[nodiscard]] base::Result<Dialect> resolve(const File& file, std::string_view file_name);

}  // namespace iso8583::draft
