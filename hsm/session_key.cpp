#include "hsm/session_key.hpp"

#include <secp256k1.h>

#include "hsm/bytes.hpp"

namespace hsm {
namespace {

constexpr std::string_view session_key_context = "session key";
constexpr std::size_t session_key_bytes = 32;

Bytes take_and_wipe(std::string secret) {
  const Bytes taken{secret};
  wipe(secret);
  return taken;
}

/// Blinded once, against side channels. From then on it is only read, so threads may share it.
const secp256k1_context* signing_context() {
  static const secp256k1_context* const context = [] {
    secp256k1_context* made = secp256k1_context_create(SECP256K1_CONTEXT_NONE);
    const Bytes seed = take_and_wipe(random_bytes(session_key_bytes));
    base::invariant(secp256k1_context_randomize(made, seed.data()) == 1, "a context is blinded");
    return made;
  }();
  return context;
}

}  // namespace

SessionKey make_session_key(const Keyring& keyring) {
  Bytes secret;
  secp256k1_pubkey point;
  do {
    secret = take_and_wipe(random_bytes(session_key_bytes));
  } while (secp256k1_ec_pubkey_create(signing_context(), &point, secret.data()) == 0);
  SessionKey key{std::string(1 + 2 * session_key_bytes, '\0'),
                 keyring.seal(session_key_context, secret.view())};
  std::size_t size = key.public_key.size();
  secp256k1_ec_pubkey_serialize(signing_context(),
                                reinterpret_cast<unsigned char*>(key.public_key.data()), &size,
                                &point, SECP256K1_EC_UNCOMPRESSED);
  return key;
}

base::Result<std::string> sign_with_session_key(const Keyring& keyring, const Sealed& sealed,
                                                std::string_view digest) {
  if (digest.size() != session_key_bytes) {
    return base::fail(base::ErrorCode::invalid_value, "digest", "it must be 32 bytes");
  }
  auto clear = keyring.unseal(session_key_context, sealed);
  if (!clear) return base::fail(clear);
  const Bytes secret = take_and_wipe(*std::move(clear));
  secp256k1_ecdsa_signature signature;
  const int made = secp256k1_ecdsa_sign(signing_context(), &signature,
                                        reinterpret_cast<const unsigned char*>(digest.data()),
                                        secret.data(), nullptr, nullptr);
  base::invariant(made == 1, "a sealed session key is valid");
  std::string r_and_s(2 * session_key_bytes, '\0');
  secp256k1_ecdsa_signature_serialize_compact(
      signing_context(), reinterpret_cast<unsigned char*>(r_and_s.data()), &signature);
  return r_and_s;
}

}  // namespace hsm
