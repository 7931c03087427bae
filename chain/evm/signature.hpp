#pragma once

#include "chain/evm/word.hpp"

// ECDSA on secp256k1, from the public side: only hsm/ signs. Pure, and for any thread.
namespace chain {

struct Signature {
  Word r{};
  Word s{};
  std::uint8_t parity = 0;  ///< 0 or 1.

  /// 65 bytes, as `personal_sign` and a Safe have it: r, s, and 27 or 28.
  [[nodiscard]] std::string bytes() const;

  friend bool operator==(const Signature&, const Signature&) = default;
};

/// From 65 bytes. The last may also be 0 or 1, as some hardware wallets give it.
[[nodiscard]] base::Result<Signature> read_signature(std::string_view bytes);

/// `public_key` is 04, x and y.
[[nodiscard]] Address address_of_key(std::string_view public_key);

/// Who signed. Any other digest gives another address, so compare it. Empty if the signature is
/// malformed, or has the high s that EIP-2 forbids.
[[nodiscard]] std::optional<Address> recover(const Word& digest, const Signature& signature);

/// Finds the parity that an HSM leaves out of its 64 bytes. Empty if `signer` did not make them.
[[nodiscard]] std::optional<Signature> with_parity(const Word& digest, std::string_view r_and_s,
                                                   const Address& signer);

/// What `personal_sign` signs (EIP-191).
[[nodiscard]] Word personal_message_hash(std::string_view message);

}  // namespace chain
