#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/invariant.hpp"

// Inside hsm/ only.
namespace hsm {

/// A key, or a block or two of a cipher. It never allocates, and is wiped when it goes.
class Bytes {
 public:
  static constexpr std::size_t capacity = 32;

  Bytes() = default;
  explicit Bytes(std::size_t zeros) { resize(zeros); }
  Bytes(std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) append(part);
  }
  Bytes(const Bytes&) = default;
  Bytes& operator=(const Bytes&) = default;
  ~Bytes() { ::explicit_bzero(bytes_.data(), bytes_.size()); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint8_t* data() { return bytes_.data(); }
  [[nodiscard]] const std::uint8_t* data() const { return bytes_.data(); }
  [[nodiscard]] std::uint8_t& operator[](std::size_t i) { return bytes_[i]; }
  [[nodiscard]] std::uint8_t operator[](std::size_t i) const { return bytes_[i]; }
  [[nodiscard]] std::string_view view(std::size_t from = 0, std::size_t count = capacity) const {
    return std::string_view(reinterpret_cast<const char*>(data()), size_).substr(from, count);
  }

  [[nodiscard]] unsigned nibble(std::size_t i) const {
    return i % 2 == 0 ? bytes_[i / 2] >> 4U : bytes_[i / 2] & 0xFU;
  }
  void set_nibble(std::size_t i, unsigned value) {
    std::uint8_t& byte = bytes_[i / 2];
    byte = static_cast<std::uint8_t>(i % 2 == 0 ? (byte & 0x0FU) | (value & 0xFU) << 4U
                                                : (byte & 0xF0U) | (value & 0xFU));
  }
  /// One nibble for each, from nibble `at` on. Returns the place after them.
  std::size_t set_digits(std::size_t at, std::string_view digits) {
    for (const char digit : digits) set_nibble(at++, static_cast<unsigned>(digit));
    return at;
  }

  /// Big-endian.
  [[nodiscard]] std::uint64_t number(std::size_t at, std::size_t count) const {
    std::uint64_t value = 0;
    for (std::size_t i = at; i < at + count; ++i) value = value << 8U | bytes_[i];
    return value;
  }
  void set_number(std::size_t at, std::size_t count, std::uint64_t value) {
    for (; count > 0; value >>= 8U) bytes_[at + --count] = static_cast<std::uint8_t>(value);
  }

  void resize(std::size_t size) {
    base::invariant(size <= capacity, "too many bytes for a key or a block");
    if (size > size_) std::memset(data() + size_, 0, size - size_);
    size_ = size;
  }
  void append(std::string_view more) {
    const std::size_t at = size_;
    resize(at + more.size());
    more.copy(reinterpret_cast<char*>(data()) + at, more.size());
  }
  /// As far as the shorter of the two goes.
  Bytes& operator^=(std::string_view mask) {
    for (std::size_t i = 0; i < size_ && i < mask.size(); ++i) {
      bytes_[i] ^= static_cast<std::uint8_t>(mask[i]);
    }
    return *this;
  }

 private:
  std::array<std::uint8_t, capacity> bytes_{};
  std::size_t size_ = 0;
};

inline void wipe(std::string& secret) { ::explicit_bzero(secret.data(), secret.size()); }

}  // namespace hsm
