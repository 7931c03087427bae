#include "hsm/secp256k1.hpp"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "hsm/aes.hpp"

namespace hsm::secp256k1 {
namespace {

constexpr int scalar_bytes = 32;

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* made, void (*release)(T*)) {
  must(made != nullptr);
  return {made, release};
}

auto number_of(const void* bytes) {
  return owned(BN_bin2bn(static_cast<const unsigned char*>(bytes), scalar_bytes, BN_secure_new()),
               BN_clear_free);
}

void write_number(const BIGNUM* number, void* out) {
  must(BN_bn2binpad(number, static_cast<unsigned char*>(out), scalar_bytes) == scalar_bytes);
}

auto key_of(const Bytes& private_key) {
  const auto secret = number_of(private_key.data());
  const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  must(OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, "secp256k1", 0));
  must(OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, secret.get()));
  const auto values = owned(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const auto context = owned(EVP_PKEY_CTX_new_from_name(nullptr, "EC", nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  must(EVP_PKEY_fromdata_init(context.get()));
  must(EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_KEYPAIR, values.get()));
  return owned(key, EVP_PKEY_free);
}

}  // namespace

KeyPair generate() {
  const auto key = owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "secp256k1"), EVP_PKEY_free);
  KeyPair pair{Bytes(scalar_bytes), std::string(1 + 2 * scalar_bytes, '\0')};
  BIGNUM* secret = nullptr;
  must(EVP_PKEY_get_bn_param(key.get(), OSSL_PKEY_PARAM_PRIV_KEY, &secret));
  write_number(owned(secret, BN_clear_free).get(), pair.private_key.data());
  must(EVP_PKEY_get_octet_string_param(key.get(), OSSL_PKEY_PARAM_PUB_KEY,
                                       reinterpret_cast<unsigned char*>(pair.public_key.data()),
                                       pair.public_key.size(), nullptr));
  return pair;
}

std::string sign(const Bytes& private_key, std::string_view digest) {
  const auto key = key_of(private_key);
  const auto context = owned(EVP_PKEY_CTX_new(key.get(), nullptr), EVP_PKEY_CTX_free);
  std::array<unsigned char, 80> der{};
  std::size_t size = der.size();
  must(EVP_PKEY_sign_init(context.get()));
  must(EVP_PKEY_sign(context.get(), der.data(), &size,
                     reinterpret_cast<const unsigned char*>(digest.data()), digest.size()));
  const unsigned char* next = der.data();
  const auto parts = owned(d2i_ECDSA_SIG(nullptr, &next, static_cast<long>(size)), ECDSA_SIG_free);
  std::string signature(std::size_t{2} * scalar_bytes, '\0');
  write_number(ECDSA_SIG_get0_r(parts.get()), signature.data());
  write_number(ECDSA_SIG_get0_s(parts.get()), &signature[scalar_bytes]);
  return signature;
}

std::string with_low_s(std::string signature) {
  const auto curve = owned(EC_GROUP_new_by_curve_name(NID_secp256k1), EC_GROUP_free);
  const auto s = number_of(&signature[scalar_bytes]);
  const auto negated = owned(BN_new(), BN_free);
  must(BN_sub(negated.get(), EC_GROUP_get0_order(curve.get()), s.get()));
  if (BN_cmp(negated.get(), s.get()) < 0) write_number(negated.get(), &signature[scalar_bytes]);
  return signature;
}

}  // namespace hsm::secp256k1
