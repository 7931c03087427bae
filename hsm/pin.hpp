#pragma once

#include <optional>

#include "base/pan.hpp"
#include "hsm/keys.hpp"
#include "hsm/secret.hpp"

// The forms in which a PIN travels, and in which it is known again. The enums' numbers are stored.
namespace hsm {

/// 4 to 12 digits.
using ClearPin = Secret<12>;

/// The formats of ISO 9564-1.
enum class PinFormat : std::uint8_t { none = 0, iso0 = 1, iso1 = 2, iso3 = 3, iso4 = 4 };
enum class PinMethod : std::uint8_t { none = 0, pvv = 1, ibm3624 = 2 };

[[nodiscard]] std::string_view name_of(PinFormat format);
[[nodiscard]] std::string_view name_of(PinMethod method);

/// How one terminal's keys come from a base derivation key. None of them is stored.
struct Derivation {
  VersionNumber version = 0;  ///< Of the base key. Zero if nothing is derived.
  /// With DUKPT, a key serial number. With session keys, eight bytes that are the terminal's own.
  base::InlineString<12> serial;
  std::uint32_t session = 0;  ///< Counts the session keys from 1. Zero with DUKPT.

  static auto fields(auto& self) { return std::tie(self.version, self.serial, self.session); }
};

struct PinBlock {
  KeyName key;  ///< Of usage `pin`; or `bdk`, and then it has a key serial number.
  PinFormat format = PinFormat::iso0;
  Secret<16> bytes;
  base::InlineString<12> ksn;    ///< Bytes: 10 for TDES, and 12 for AES.
  std::optional<base::Pan> pan;  ///< The number that it was made with, if that is not the card's.
  Derivation terminal;           ///< In place of `ksn`, for one of our own terminals.
};

/// How IBM 3624 gets the natural PIN from a card number.
struct Ibm3624 {
  base::InlineString<16> decimalization = "0123456789012345";
  std::uint8_t pan_start = 0;
  std::uint8_t pan_length = 16;
  std::uint8_t pad = 0xF;

  static auto fields(auto& self) {
    return std::tie(self.decimalization, self.pan_start, self.pan_length, self.pad);
  }
};

/// How a program's PINs are checked.
struct PinScheme {
  KeyName pvk;
  PinMethod method = PinMethod::pvv;  ///< For new PINs, as is the index.
  std::uint8_t pvki = 1;
  Ibm3624 ibm3624;

  static auto fields(auto& self) {
    return std::tie(self.pvk, self.method, self.pvki, self.ibm3624);
  }
};

/// What a card's PIN is checked against: a PVV or an offset.
struct PinReference {
  PinMethod method{};
  std::uint8_t pvki = 0;
  Secret<12> digits;
  VersionNumber key_version = 0;  ///< Of the PVK. Zero means the first.
};

/// The same in one AES block, so that every card's fits in memory. Two are never equal by chance.
struct SealedPinReference {
  std::uint32_t key = 0;  ///< The data key's version. Zero if there is no PIN.
  std::array<char, 16> block{};

  [[nodiscard]] bool empty() const { return key == 0; }

  static auto fields(auto& self) { return std::tie(self.key, self.block); }
  friend bool operator==(const SealedPinReference&, const SealedPinReference&) = default;
};

}  // namespace hsm
