#pragma once

#include "hsm/keyring.hpp"

// Keys on secp256k1 of which there is one for each card: too many for a Device to hold, so they are
// sealed by the keyring. Any thread may call these, and none waits.
namespace hsm {

struct SessionKey {
  std::string public_key;  ///< 04, x and y.
  Sealed sealed;

  static auto fields(auto& self) { return std::tie(self.public_key, self.sealed); }
};

[[nodiscard]] SessionKey make_session_key(const Keyring& keyring);

/// ECDSA over a digest of 32 bytes: r, and then the low s. It fails if another keyring sealed it.
[[nodiscard]] base::Result<std::string> sign_with_session_key(const Keyring& keyring,
                                                              const Sealed& sealed,
                                                              std::string_view digest);

}  // namespace hsm
