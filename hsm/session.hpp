#pragma once

#include "hsm/chip_data.hpp"
#include "hsm/pin.hpp"

namespace hsm {

enum class Verdict : std::uint8_t {
  none = 0,  ///< It was not asked.
  passed,
  failed,         ///< Also for malformed data, so that the two cannot be told apart.
  no_key,         ///< It is missing, retired, or of another usage or algorithm.
  device_failed,  ///< Nothing is known.
};

/// What a CVV, a CVV2 or an iCVV is made of.
struct CvvInput {
  KeyName cvk;
  VersionNumber key_version = 0;       ///< Zero means the first.
  base::InlineString<4> expiry;        ///< Digits, used as they are.
  base::InlineString<3> service_code;  ///< 000 for a CVV2, and 999 for an iCVV.
};
using Cvv = Secret<3>;

struct CryptogramInput {
  KeyName imk_ac;
  CryptogramScheme scheme{};
  std::uint8_t psn = 0;  ///< The card's sequence number, from 0 to 99.
  ChipData chip;
};

/// What the issuer tells the chip. Visa's CVN 10 gets the response code. Its CVN 18 gets the status
/// update 00800000 or 00000000, and Mastercard's chips get 0012 or 0000.
struct ChipAnswer {
  bool approved = false;
  base::InlineString<2> response_code;  ///< Two ASCII characters.

  friend bool operator==(const ChipAnswer&, const ChipAnswer&) = default;
};

/// The value of tag 91: the ARPC, and then what it covers.
using IssuerAuthentication = base::InlineString<16>;

struct CryptogramVerdict {
  Verdict verdict{};
  VersionNumber key_version = 0;        ///< The one that it passed under.
  IssuerAuthentication authentication;  ///< Only if it passed.
};

enum class MacAlgorithm : std::uint8_t {
  retail,         ///< ISO 9797-1 algorithm 3, with padding 1.
  retail_padded,  ///< The same with padding 2.
  cmac,           ///< With AES or TDES, as the key is.
};

[[nodiscard]] bool may_use_mac_key(const WrappedKey& key, KeyMode mode, MacAlgorithm algorithm);

struct MacScheme {
  KeyName key;
  MacAlgorithm algorithm{};
  /// With it, `key` is a base key, and a version is a session's number. A MAC is tried under this
  /// session and the next.
  Derivation terminal;
};
/// Whole: 8 bytes with TDES, and 16 with AES.
using Mac = base::InlineString<16>;

struct MacVerdict {
  Verdict verdict{};
  VersionNumber key_version = 0;  ///< The one that it passed under.
};

enum class KeyForm : std::uint8_t {
  tr31,  ///< A key block, in ASCII.
  ecb,   ///< The bare key under the KEK, in bytes, as old links send it.
};

struct ExportedKey {
  std::string encrypted;
  std::string check_value;
};

struct SessionKeys {
  ExportedKey pin;
  ExportedKey mac;
};

using ClearKey = Secret<32>;
/// `size` is 16, 24 or 32 bytes. A TDES key has odd parity.
[[nodiscard]] ClearKey random_key(Algorithm algorithm, std::size_t size);

/// The work of a payment HSM. It takes names of keys, and gives verdicts. Get one from Device; any
/// call may wait for the device. An error is `not_found` for want of a usable key, `unavailable` if
/// the device failed, and otherwise about the input. It never repeats a secret.
class Session {
 public:
  virtual ~Session() = default;

  /// A block is tried under each version of its key that is in use, newest first, until one gives a
  /// well-formed PIN.
  [[nodiscard]] virtual Verdict verify_pin(const PinBlock& block, const base::Pan& pan,
                                           const PinScheme& scheme,
                                           const SealedPinReference& reference) = 0;
  [[nodiscard]] virtual Verdict verify_pin(const ClearPin& pin, const base::Pan& pan,
                                           const PinScheme& scheme,
                                           const SealedPinReference& reference) = 0;
  /// The reference of a new PIN, under the current PVK.
  [[nodiscard]] virtual base::Result<SealedPinReference> set_pin(const PinBlock& block,
                                                                 const base::Pan& pan,
                                                                 const PinScheme& scheme) = 0;
  [[nodiscard]] virtual base::Result<SealedPinReference> set_pin(const ClearPin& pin,
                                                                 const base::Pan& pan,
                                                                 const PinScheme& scheme) = 0;
  /// To the current version of a zone key.
  [[nodiscard]] virtual base::Result<PinBlock> translate_pin(const PinBlock& block,
                                                             const base::Pan& pan, KeyName to_key,
                                                             PinFormat to_format) = 0;

  [[nodiscard]] virtual Verdict verify_cvv(const CvvInput& input, const base::Pan& pan,
                                           const Cvv& cvv) = 0;
  [[nodiscard]] virtual base::Result<Cvv> make_cvv(const CvvInput& input, const base::Pan& pan) = 0;

  /// Tries each version in use, newest first. It also answers the chip, since that costs little
  /// while the card's key is at hand.
  [[nodiscard]] virtual CryptogramVerdict verify_cryptogram(const CryptogramInput& input,
                                                            const base::Pan& pan,
                                                            const ChipAnswer& answer) = 0;

  /// Tries each version in use, newest first. `mac` is the first 4 to 16 bytes of the whole.
  [[nodiscard]] virtual MacVerdict verify_mac(const MacScheme& scheme, std::string_view data,
                                              std::string_view mac) = 0;
  /// Version zero is the current one.
  [[nodiscard]] virtual base::Result<Mac> make_mac(const MacScheme& scheme, VersionNumber version,
                                                   std::string_view data) = 0;

  [[nodiscard]] virtual base::Result<WrappedKey> generate_key(KeyUsage usage,
                                                              Algorithm algorithm) = 0;
  /// A key block must be for `usage`, and names its algorithm; a bare key has the KEK's. Unless
  /// `check_value` is empty, its two bytes or more must start the key's.
  [[nodiscard]] virtual base::Result<WrappedKey> import_key(KeyName kek, KeyForm form,
                                                            std::string_view encrypted,
                                                            KeyUsage usage,
                                                            std::string_view check_value) = 0;
  [[nodiscard]] virtual base::Result<std::string> export_key(KeyName kek, KeyForm form,
                                                             const WrappedKey& key) = 0;
  /// What a terminal is loaded with: its master key, or DUKPT's initial key.
  [[nodiscard]] virtual base::Result<ExportedKey> export_terminal_key(
      KeyName kek, KeyForm form, KeyName base_key, const Derivation& terminal) = 0;
  /// Those of `terminal.session`, under the terminal's master key.
  [[nodiscard]] virtual base::Result<SessionKeys> export_session_keys(KeyForm form,
                                                                      const MacScheme& scheme) = 0;

  /// From an operator's components, joined. It refuses a weak key, and ignores parity.
  [[nodiscard]] virtual base::Result<WrappedKey> import_clear_key(KeyUsage usage,
                                                                  Algorithm algorithm,
                                                                  const ClearKey& key,
                                                                  std::string_view check_value) = 0;
  /// Under a master key that the device has been given.
  [[nodiscard]] virtual base::Result<WrappedKey> rewrap_key(const WrappedKey& key,
                                                            MasterId master) = 0;
  /// Removes whatever the device itself holds of a key that has been retired.
  [[nodiscard]] virtual base::Result<> destroy_key(const WrappedKey& key) = 0;

  /// ECDSA over a digest of 32 bytes: r, and then the low s. Version zero is the current one.
  [[nodiscard]] virtual base::Result<std::string> sign(KeyName key, VersionNumber version,
                                                       std::string_view digest) = 0;
};

}  // namespace hsm
