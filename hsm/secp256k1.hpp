#pragma once

#include "hsm/bytes.hpp"

// Only for hsm/ and the sandbox: ECDSA on secp256k1, with clear private keys of 32 bytes.
namespace hsm::secp256k1 {

struct KeyPair {
  Bytes private_key;
  std::string public_key;  ///< 04, x and y.
};

[[nodiscard]] KeyPair generate();
/// r and s, of 32 bytes each.
[[nodiscard]] std::string sign(const Bytes& private_key, std::string_view digest);
/// Of a signature's two forms, the one with the smaller s.
[[nodiscard]] std::string with_low_s(std::string signature);

}  // namespace hsm::secp256k1
