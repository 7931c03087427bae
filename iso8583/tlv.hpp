#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "iso8583/fault.hpp"

// BER-TLV as EMV uses it. Reading never allocates, and its results point into the input. A fault
// has the offset of the faulty element, and `Fault::end` for its field.
namespace iso8583 {

/// A tag's bytes as a big-endian number, such as 0x9F26.
using Tag = std::uint32_t;

/// How many templates may lie one inside the other.
inline constexpr std::size_t max_tlv_depth = 8;

struct Tlv {
  Tag tag = 0;
  std::string_view value;
};

/// Whether the tag's value is itself TLV.
[[nodiscard]] bool is_template(Tag tag);

/// Takes the hex of one well-formed tag of up to four bytes.
[[nodiscard]] std::optional<Tag> parse_tag(std::string_view hex);
[[nodiscard]] std::string format_tag(Tag tag);

/// Reads the elements of one level in order, skipping the zero bytes that may lie between them.
class TlvReader {
 public:
  explicit TlvReader(std::string_view bytes) : bytes_(bytes) { skip_padding(); }

  [[nodiscard]] bool done() const { return at_ == bytes_.size(); }
  /// After a fault, the reader is done.
  [[nodiscard]] Parsed<Tlv> next();

 private:
  void skip_padding();

  std::string_view bytes_;
  std::size_t at_ = 0;
};

/// Checks every element, inside templates too.
[[nodiscard]] Parsed<> check_tlv(std::string_view bytes);

/// The first value with this tag, inside templates too. It does not look past a fault, so call
/// `check_tlv` before relying on a tag's absence.
[[nodiscard]] std::optional<std::string_view> find_tag(std::string_view bytes, Tag tag);

/// Appends an element with the shortest form of its length. For a template, write its elements to
/// another string first.
void append_tlv(std::string& out, Tag tag, std::string_view value);

}  // namespace iso8583
