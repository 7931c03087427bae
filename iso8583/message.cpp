#include "iso8583/message.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/invariant.hpp"

namespace iso8583 {

Message::Message() { grow(room_per_wire_byte * preallocated_message_bytes); }

Message::Message(const Message& other) : Message() { *this = other; }

Message::Message(Message&& other) noexcept { *this = std::move(other); }

Message& Message::operator=(const Message& other) {
  if (this == &other) return *this;
  reset();
  set_mti(other.mti());
  copy_fields(other, other.fields());
  return *this;
}

Message& Message::operator=(Message&& other) noexcept {
  std::swap(present_, other.present_);
  std::swap(mti_, other.mti_);
  std::swap(used_, other.used_);
  std::swap(capacity_, other.capacity_);
  std::swap(bytes_, other.bytes_);
  std::swap(slots_, other.slots_);
  return *this;
}

std::unique_ptr<char[]> Message::grow(std::size_t capacity) {
  base::invariant(capacity <= std::numeric_limits<std::uint32_t>::max(),
                  "a reused message is reset");
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);
  std::copy_n(bytes_.get(), used_, larger.get());
  capacity_ = capacity;
  return std::exchange(bytes_, std::move(larger));
}

Message::Slot Message::store(std::string_view value) {
  std::unique_ptr<char[]> outgrown;  // `value` may point into it.
  if (value.size() > capacity_ - used_) [[unlikely]] {
    outgrown = grow(2 * (used_ + value.size()));
  }
  const Slot slot{static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(value.size())};
  std::copy(value.begin(), value.end(), bytes_.get() + used_);
  used_ += value.size();
  return slot;
}

[[gnu::flatten]] void Message::set(int field, std::string_view value) {
  base::invariant(field >= first_field && field <= last_field, "a field is from 2 to 128");
  slots_[static_cast<std::size_t>(field)] = store(value);
  present_.insert(field);
}

void Message::set_number(int field, std::uint64_t value, std::size_t min_digits) {
  std::array<char, 20> digits{};
  base::invariant(min_digits <= digits.size(), "a number has at most 20 digits");
  std::size_t count = 0;
  for (; value != 0 || count < min_digits; value /= 10) {
    digits[digits.size() - ++count] = static_cast<char>('0' + value % 10);
  }
  set(field, {digits.data() + digits.size() - count, count});
}

void Message::copy_fields(const Message& other, FieldSet fields) {
  const FieldSet copied = other.present_ & fields;
  for (const int field : copied) {
    const auto index = static_cast<std::size_t>(field);
    slots_[index] = store(other.view(other.slots_[index]));
  }
  present_ = present_ | copied;
}

bool operator==(const Message& a, const Message& b) {
  if (a.mti() != b.mti() || a.fields() != b.fields()) return false;
  for (const int field : a.fields()) {
    if (a.get(field) != b.get(field)) return false;
  }
  return true;
}

}  // namespace iso8583
