#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/inline_string.hpp"
#include "base/money.hpp"

namespace hsm {

/// The numbers are stored.
enum class CryptogramScheme : std::uint8_t {
  none = 0,
  visa_cvn10 = 1,
  visa_cvn18 = 2,
  mc_cvn10 = 3,
  mc_cvn14 = 4,
};
[[nodiscard]] std::string_view name_of(CryptogramScheme scheme);

/// A chip's cryptogram, and the EMV elements that it covers. Pure, and it never allocates.
class ChipData {
 public:
  /// Ignores a tag that plays no part. One that comes twice, or has the wrong size, spoils it.
  void take(std::uint32_t tag, std::string_view value);

  /// Whether 9F26 came, in any size.
  [[nodiscard]] bool has_cryptogram() const;
  /// Whether it is unspoilt and has every element. Only 9F03 may be absent, and is then zero.
  [[nodiscard]] bool is_complete() const;

  /// 9F02 in the currency of 5F2A. Empty if either is absent or not decimal.
  [[nodiscard]] std::optional<base::Money> amount() const;
  /// 9F36, the application transaction counter.
  [[nodiscard]] std::optional<std::uint16_t> counter() const;
  /// Whether the card says, inside its cryptogram, that it checked the PIN and found it right.
  [[nodiscard]] bool verified_pin_offline(CryptogramScheme scheme) const;

  /// 9F02, 9F03, 9F1A, 95, 5F2A, 9A, 9C, 9F37, 82 and 9F36, joined.
  [[nodiscard]] std::string_view covered() const { return {covered_.data(), covered_.size()}; }
  /// One of those. Empty if it did not come.
  [[nodiscard]] std::string_view value(std::uint32_t tag) const;
  /// The CVR in 9F10. Empty if that is too short, or has another cryptogram version number.
  [[nodiscard]] std::string_view verification_results(CryptogramScheme scheme) const;
  /// 9F10.
  [[nodiscard]] std::string_view issuer_data() const { return issuer_data_.view(); }
  /// 9F26.
  [[nodiscard]] std::string_view cryptogram() const { return cryptogram_.view(); }

 private:
  std::array<char, 33> covered_{};
  base::InlineString<32> issuer_data_;
  base::InlineString<8> cryptogram_;
  std::uint16_t seen_ = 0;
  bool spoilt_ = false;
};

}  // namespace hsm
