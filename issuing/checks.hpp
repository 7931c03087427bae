#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

namespace issuing {

/// How one piece of security data fared, and who checked it. The numbers are stored.
enum class Check : std::uint8_t {
  none = 0,  ///< The message did not have it.
  passed = 1,
  failed = 2,
  not_checked = 3,
  passed_by_processor = 4,
  failed_by_processor = 5,
  attempted_by_processor = 6,  ///< 3-D Secure was tried, but the holder took no part.
  passed_by_chip = 7,          ///< An offline PIN.
};

[[nodiscard]] constexpr bool has_passed(Check check) {
  return check == Check::passed || check == Check::passed_by_processor ||
         check == Check::passed_by_chip;
}
[[nodiscard]] constexpr bool has_failed(Check check) {
  return check == Check::failed || check == Check::failed_by_processor;
}

/// All that is kept of a message's security data.
struct Checks {
  Check pin{};
  Check cryptogram{};
  Check cvv{};  ///< On the stripe, or the iCVV in the chip.
  Check cvv2{};
  Check authentication{};  ///< 3-D Secure.

  static auto fields(auto& self) {
    return std::tie(self.pin, self.cryptogram, self.cvv, self.cvv2, self.authentication);
  }
  friend bool operator==(const Checks&, const Checks&) = default;
};

/// The transaction counters that a chip has used. Messages may overtake each other, so it remembers
/// some below the highest.
struct ChipCounter {
  static constexpr unsigned window = 16;

  std::uint16_t highest = 0;
  /// Bit n is set if `highest` - n has been used. Zero takes any counter.
  std::uint16_t used = 0;
  std::uint8_t psn = 0;  ///< The chip's sequence number, if a message has given it.

  /// For a chip that has used every counter up to this one.
  [[nodiscard]] static constexpr ChipCounter after(std::uint16_t last) { return {last, 0xFFFF}; }

  static auto fields(auto& self) { return std::tie(self.highest, self.used, self.psn); }
};

}  // namespace issuing
