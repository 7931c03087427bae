#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace base {

/// Up to N bytes held in place, for rows and requests that must not allocate.
template <std::size_t N>
class InlineString {
  static_assert(N < 256);

 public:
  static constexpr std::size_t capacity = N;

  constexpr InlineString() = default;
  /// Keeps the first N bytes.
  constexpr InlineString(std::string_view text)
      : size_(static_cast<std::uint8_t>(std::min(text.size(), N))) {
    std::copy_n(text.begin(), size_, bytes_.begin());
  }
  constexpr InlineString(const char* text) : InlineString(std::string_view(text)) {}

  [[nodiscard]] constexpr std::string_view view() const { return {bytes_.data(), size_}; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }

  friend constexpr bool operator==(const InlineString& a, const InlineString& b) {
    return a.view() == b.view();
  }

 private:
  std::uint8_t size_ = 0;
  std::array<char, N> bytes_{};
};

}  // namespace base
