#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace iso8583 {

enum class FaultKind : std::uint8_t {
  truncated,
  bad_character,
  bad_length_prefix,
  over_length,
  under_length,  ///< A short value for a fixed field that has no padding.
  undefined_field,
  trailing_bytes,
  bad_tag,
  too_deep,
};

/// Such as "bad-length-prefix".
[[nodiscard]] std::string_view name_of(FaultKind kind);

/// Why bytes could not be read or written. It holds nothing of their content, and making one does
/// not allocate.
struct Fault {
  /// The places that are not numbered fields.
  static constexpr int mti = 0;
  static constexpr int bitmap = 1;
  static constexpr int end = -1;

  FaultKind kind = FaultKind::truncated;
  int field = mti;
  /// Where the faulty element begins, its prefix included, in bytes from the start of the message.
  /// For subfields and TLV it counts from the start of the value that was being read.
  std::size_t offset = 0;

  /// "mti", "bitmap", "end" or the field's number.
  [[nodiscard]] std::string field_name() const;
  /// The cause alone, in words.
  [[nodiscard]] std::string_view cause() const;
  /// Such as "field 2 at offset 20: the length prefix is not a valid length".
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Fault&, const Fault&) = default;
};

template <class T = void>
using Parsed = base::Result<T, Fault>;

[[nodiscard]] inline tl::unexpected<Fault> fault(FaultKind kind, int field, std::size_t offset) {
  return tl::unexpected<Fault>(Fault{kind, field, offset});
}

}  // namespace iso8583
