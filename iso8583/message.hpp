#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "iso8583/field_set.hpp"

namespace iso8583 {

/// The longest message that is read or written.
inline constexpr std::size_t max_message_bytes = 65'535;
/// A new Message has room to decode this much. A longer message enlarges it, for good.
inline constexpr std::size_t preallocated_message_bytes = 8'192;

/// An MTI and its fields, with values that are the same in every dialect: digits and text in ASCII
/// (Latin-1, if they came in EBCDIC), `=` as the track separator, and binary fields as raw bytes.
///
/// It owns its values, and allocates when it is made, so keep one and reuse it. A view that it
/// returns is valid until the next `set`, `reset` or decode. It holds card data in the clear: show
/// it only through `describe`. One thread at a time.
class Message {
 public:
  Message();
  Message(const Message& other);
  Message(Message&& other) noexcept;
  Message& operator=(const Message& other);
  Message& operator=(Message&& other) noexcept;
  ~Message() = default;

  /// Empty until one is set or decoded.
  [[nodiscard]] std::string_view mti() const { return view(mti_); }
  void set_mti(std::string_view mti) { mti_ = store(mti); }

  [[nodiscard]] FieldSet fields() const { return present_; }
  [[nodiscard]] bool has(int field) const { return present_.contains(field); }
  /// Empty for an absent field, as for one that is present with no content.
  [[nodiscard]] std::string_view get(int field) const {
    return has(field) ? view(slots_[static_cast<std::size_t>(field)]) : std::string_view();
  }

  /// Copies the value, which may be a view of this message. `field` must be from 2 to 128.
  /// Encoding checks the value, and pads it if the field is fixed.
  void set(int field, std::string_view value);
  /// Sets decimal digits, with zeros in front up to `min_digits`, which is at most 20.
  void set_number(int field, std::uint64_t value, std::size_t min_digits = 1);
  /// Copies those of `fields` that `other` has.
  void copy_fields(const Message& other, FieldSet fields);
  void clear(int field) { present_.erase(field); }

  /// Forgets the MTI and all fields, in constant time.
  void reset() {
    present_ = {};
    mti_ = {};
    used_ = 0;
  }

  friend bool operator==(const Message& a, const Message& b);

 private:
  friend class Decoder;

  struct Slot {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  /// Decoding keeps a copy of the wire bytes, and BCD doubles when it is unpacked after them.
  static constexpr std::size_t room_per_wire_byte = 3;

  [[nodiscard]] std::string_view view(Slot slot) const {
    return {bytes_.get() + slot.start, slot.size};
  }
  Slot store(std::string_view value);
  /// Returns the old buffer, for a caller that still reads from it.
  std::unique_ptr<char[]> grow(std::size_t capacity);

  FieldSet present_;
  Slot mti_;
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
  std::unique_ptr<char[]> bytes_;
  std::array<Slot, last_field + 1> slots_;
};

}  // namespace iso8583
