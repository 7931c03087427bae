#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>

namespace iso8583 {

inline constexpr int first_field = 2;
inline constexpr int last_field = 128;

/// Field numbers from 1 to 128, laid out as the two bitmaps are. Iterates in ascending order.
class FieldSet {
 public:
  constexpr FieldSet() = default;
  constexpr FieldSet(std::initializer_list<int> fields) {
    for (const int field : fields) insert(field);
  }
  [[nodiscard]] static constexpr FieldSet from_bitmaps(std::uint64_t primary,
                                                       std::uint64_t secondary) {
    FieldSet set;
    set.primary_ = primary;
    set.secondary_ = secondary;
    return set;
  }

  [[nodiscard]] constexpr std::uint64_t primary() const { return primary_; }
  [[nodiscard]] constexpr std::uint64_t secondary() const { return secondary_; }
  [[nodiscard]] constexpr bool empty() const { return (primary_ | secondary_) == 0; }

  /// A number outside 1 to 128 is in no set, and inserting it does nothing.
  [[nodiscard]] constexpr bool contains(int field) const {
    return ((field > 64 ? secondary_ : primary_) & bit(field)) != 0;
  }
  constexpr void insert(int field) { (field > 64 ? secondary_ : primary_) |= bit(field); }
  constexpr void erase(int field) { (field > 64 ? secondary_ : primary_) &= ~bit(field); }

  friend constexpr FieldSet operator&(FieldSet a, FieldSet b) {
    return from_bitmaps(a.primary_ & b.primary_, a.secondary_ & b.secondary_);
  }
  friend constexpr FieldSet operator|(FieldSet a, FieldSet b) {
    return from_bitmaps(a.primary_ | b.primary_, a.secondary_ | b.secondary_);
  }
  friend constexpr bool operator==(FieldSet, FieldSet) = default;

  /// It holds the bitmaps mirrored, since the lowest bit is the cheapest to find and to clear.
  struct Iterator {
    std::uint64_t primary;
    std::uint64_t secondary;

    constexpr int operator*() const {
      return primary != 0 ? 1 + std::countr_zero(primary) : 65 + std::countr_zero(secondary);
    }
    constexpr Iterator& operator++() {
      if (primary != 0) {
        primary &= primary - 1;
      } else {
        secondary &= secondary - 1;
      }
      return *this;
    }
    friend constexpr bool operator==(Iterator, Iterator) = default;
  };
  [[nodiscard]] constexpr Iterator begin() const { return {mirror(primary_), mirror(secondary_)}; }
  [[nodiscard]] constexpr Iterator end() const { return {0, 0}; }

 private:
  static constexpr std::uint64_t mirror(std::uint64_t bits) {
    bits = (bits & 0x5555555555555555) << 1U | (bits >> 1U & 0x5555555555555555);
    bits = (bits & 0x3333333333333333) << 2U | (bits >> 2U & 0x3333333333333333);
    bits = (bits & 0x0F0F0F0F0F0F0F0F) << 4U | (bits >> 4U & 0x0F0F0F0F0F0F0F0F);
    return __builtin_bswap64(bits);
  }

  static constexpr std::uint64_t bit(int field) {
    const unsigned index = static_cast<unsigned>(field) - 1;
    return index < last_field ? std::uint64_t{1} << (63 - index % 64) : 0;
  }

  std::uint64_t primary_ = 0;
  std::uint64_t secondary_ = 0;
};

}  // namespace iso8583
