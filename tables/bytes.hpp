#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace tables {

/// Stored bytes are not what was written, or a later release wrote them. Thrown by whatever reads
/// the store, since no caller can go on; the edges catch it, report it and serve nothing.
class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A growing run of bytes. Unlike std::string it can be written through a pointer without being
/// zeroed first, which halves the cost of encoding a row.
class Buffer {
 public:
  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  void truncate(std::size_t size) { size_ = size; }
  void reserve(std::size_t more_bytes) { room(more_bytes + max_number_bytes); }

  void put_byte(std::uint8_t byte) {
    *room(1) = static_cast<char>(byte);
    ++size_;
  }

  void put_bytes(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  /// LEB128.
  void put_number(std::uint64_t number) {
    char* const start = room(max_number_bytes);
    char* at = start;
    for (; number >= 0x80; number >>= 7U) *at++ = static_cast<char>(number | 0x80U);
    *at++ = static_cast<char>(number);
    size_ += static_cast<std::size_t>(at - start);
  }

  /// A count of bytes, then the number big-endian, so that bytes sort as their numbers do.
  void put_ordered(std::uint64_t number) {
    auto bytes = static_cast<unsigned>((std::bit_width(number) + 7) / 8);
    char* at = room(9);
    size_ += 1 + bytes;
    *at++ = static_cast<char>(bytes);
    while (bytes-- > 0) *at++ = static_cast<char>(number >> (8 * bytes));
  }

  /// Starts a part whose length goes before it. Pass the result to `close_part`.
  [[nodiscard]] std::size_t open_part() {
    put_byte(0);
    return size_;
  }

  void close_part(std::size_t start) {
    if (size_ - start < 0x80) {
      bytes_[start - 1] = static_cast<char>(size_ - start);
    } else {
      close_long_part(start);
    }
  }

 private:
  static constexpr std::size_t max_number_bytes = 10;

  char* room(std::size_t bytes) {
    if (capacity_ - size_ < bytes) [[unlikely]] {
      grow(bytes);
    }
    return bytes_.get() + size_;
  }
  void grow(std::size_t bytes);
  void close_long_part(std::size_t start);

  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Reads what a Buffer wrote. Throws Damaged rather than read past the end.
class Source {
 public:
  explicit Source(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take_bytes(std::uint64_t size) {
    expect(size <= rest_.size(), "a record is cut short");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint8_t take_byte() { return static_cast<std::uint8_t>(take_bytes(1)[0]); }

  std::uint64_t take_number() {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      expect(shift < 64, "a number is too long");
      const std::uint64_t byte = take_byte();
      number |= (byte & 0x7FU) << shift;
      if (byte < 0x80) return number;
    }
  }

  std::uint64_t take_ordered() {
    const std::uint8_t size = take_byte();
    expect(size <= 8, "a number is too long");
    std::uint64_t number = 0;
    for (const char byte : take_bytes(size))
      number = number << 8U | static_cast<std::uint8_t>(byte);
    return number;
  }

  std::string_view take_part() { return take_bytes(take_number()); }

  static void expect(bool holds, const char* otherwise) {
    if (!holds) [[unlikely]] {
      throw Damaged(otherwise);
    }
  }

 private:
  std::string_view rest_;
};

}  // namespace tables
