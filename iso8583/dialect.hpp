#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "iso8583/field_set.hpp"
#include "iso8583/format.hpp"

namespace iso8583 {

inline constexpr std::size_t max_dialect_file_bytes = std::size_t{256} * 1024;
/// "127.25.2" has depth 2.
inline constexpr std::size_t max_subfield_depth = 4;

enum class Edition : std::uint8_t { iso1987, iso1993 };

/// What may be shown of a value.
enum class Secrecy : std::uint8_t {
  clear,
  card_number,
  secret,
  private_use,  ///< Hidden, except for the subfields that the dialect describes.
};

struct Layout;

/// A field or a subfield.
struct FieldSpec {
  Format format;
  Secrecy secrecy = Secrecy::clear;
  std::shared_ptr<const Layout> layout;  ///< Null if it has no subfields.
  std::string name;
};

enum class LayoutKind : std::uint8_t { positions, tlv, bitmap, ber_tlv };

/// How a value divides into subfields.
struct Layout {
  LayoutKind kind = LayoutKind::positions;
  /// For `tlv`: the characters before the first tag, in each tag and in each length.
  std::size_t skip = 0;
  std::size_t tag_size = 2;
  std::size_t length_size = 2;
  /// For `bitmap`: a fixed binary value of up to 8 bytes, whose bit n announces subfield n.
  Format bitmap;
  /// By number, or by the bytes of the tag read as a big-endian number.
  std::map<std::uint32_t, FieldSpec> subfields;

  /// The key of the subfield that a path or a file calls `name`; empty if none can be called so.
  [[nodiscard]] std::optional<std::uint32_t> key_of(std::string_view name) const;
  [[nodiscard]] std::string name_of(std::uint32_t key) const;
  /// Null if the dialect does not describe it.
  [[nodiscard]] const FieldSpec* find(std::uint32_t key) const;
};

/// How a link's messages lie on the wire. Any number of threads may read one.
struct Dialect {
  std::string name;
  Edition edition = Edition::iso1987;
  Format mti;
  Format bitmap;
  bool always_secondary_bitmap = false;
  std::array<FieldSpec, last_field + 1> fields;

  /// Null for a field that is undefined, or for any other number.
  [[nodiscard]] const FieldSpec* find(int field) const {
    if (field < first_field || field > last_field) return nullptr;
    const FieldSpec& spec = fields[static_cast<std::size_t>(field)];
    return spec.format.length != 0 ? &spec : nullptr;
  }
};

struct DialectSource {
  std::string name;  ///< A built-in dialect's, or the file's path.
  std::string toml;
};

/// What `load_dialect` would parse. It reads a file once, so that may be a pipe.
[[nodiscard]] base::Result<DialectSource> read_dialect_source(
    std::string_view name_or_path, const std::filesystem::path& base_folder = {});

/// Loads a built-in dialect by name, or else a file, whose path may be relative to `base_folder`.
/// An error's place is "file:line".
[[nodiscard]] base::Result<Dialect> load_dialect(std::string_view name_or_path,
                                                 const std::filesystem::path& base_folder = {});

/// Reads the text of a dialect file. `name` names the dialect, and the file in errors.
[[nodiscard]] base::Result<Dialect> parse_dialect(std::string_view toml, std::string_view name);

[[nodiscard]] std::vector<std::string_view> builtin_dialect_names();
/// The text of a built-in dialect's file.
[[nodiscard]] std::optional<std::string_view> builtin_dialect_text(std::string_view name);

}  // namespace iso8583
