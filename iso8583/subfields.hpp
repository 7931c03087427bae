#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "iso8583/dialect.hpp"
#include "iso8583/fault.hpp"
#include "iso8583/message.hpp"

// Nothing here allocates.
namespace iso8583 {

/// Room for subfields whose bytes must be converted, such as BCD inside a binary field. Leave it
/// uninitialized on the stack. A subfield that needs more room than this is `over_length`.
using Scratch = std::array<char, 16'384>;

struct Subfield {
  std::uint32_t key = 0;            ///< As in `Layout::subfields`.
  const FieldSpec* spec = nullptr;  ///< Null for a tag that the dialect does not describe.
  std::string_view value;           ///< In the same form as a Message's values.
  std::size_t offset = 0;
  std::span<char> spare;  ///< The part of the scratch space that `value` does not use.
};

/// Reads one level of subfields in order. The layout, the value and the scratch space must outlive
/// it, and a subfield is valid until the next is read. A fault's field is `Fault::end`.
class SubfieldReader {
 public:
  SubfieldReader(const Layout& layout, std::string_view value, std::span<char> scratch);

  [[nodiscard]] bool done() const;
  /// After a fault, the reader is done.
  [[nodiscard]] Parsed<Subfield> next();

 private:
  using Step = base::Result<Subfield, FaultKind>;

  Step read_next();
  Step read_formatted(std::uint32_t key, const FieldSpec& spec);
  Step read_text_element();
  Step read_ber_element();
  void read_bitmap();

  const Layout& layout_;
  std::size_t size_;
  std::string_view rest_;
  std::span<char> scratch_;
  std::uint32_t position_ = 0;
  FieldSet announced_;
  std::optional<FaultKind> bad_bitmap_;
};

/// Checks that a field divides as its layout says, at every level. A field that is absent or has
/// no layout passes. A fault's offset is that of the outermost subfield at fault, in the value.
[[nodiscard]] Parsed<> check_subfields(const Dialect& dialect, const Message& message, int field);

}  // namespace iso8583
