#include "admin-api/oidc/key_set.hpp"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include "admin-api/oidc/jose.hpp"

namespace admin_api {
namespace jose {
namespace {

constexpr std::size_t p256_bytes = 32;
constexpr int min_rsa_bits = 2048;
constexpr std::size_t max_rsa_bytes = 1024;

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};
template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;
using Number = Owned<BIGNUM, BN_free>;
using ParameterList = Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;
using PublicKey = Owned<EVP_PKEY, EVP_PKEY_free>;

const unsigned char* octets(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

Number to_number(std::string_view bytes) {
  if (bytes.empty() || bytes.size() > max_rsa_bytes + 1) return nullptr;
  return Number(BN_bin2bn(octets(bytes), static_cast<int>(bytes.size()), nullptr));
}

std::string bytes_of(const JsonObject& jwk, std::string_view name) {
  return from_base64url(text_of(jwk, name)).value_or("");
}

PublicKey make_key(const char* type, const ParameterList& list) {
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(list.get()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
      EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr));
  EVP_PKEY* key = nullptr;
  const bool made =
      parameters && context && EVP_PKEY_fromdata_init(context.get()) == 1 &&
      EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get()) == 1;
  return PublicKey(made ? key : nullptr);
}

PublicKey read_rsa_key(const JsonObject& jwk) {
  const Number modulus = to_number(bytes_of(jwk, "n"));
  const Number exponent = to_number(bytes_of(jwk, "e"));
  // With an exponent of one, anybody could sign.
  if (!modulus || !exponent || BN_num_bits(modulus.get()) < min_rsa_bits ||
      BN_num_bits(exponent.get()) < 2) {
    return nullptr;
  }
  const ParameterList list(OSSL_PARAM_BLD_new());
  const bool listed =
      list && OSSL_PARAM_BLD_push_BN(list.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get()) == 1 &&
      OSSL_PARAM_BLD_push_BN(list.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get()) == 1;
  return listed ? make_key("RSA", list) : nullptr;
}

PublicKey read_p256_key(const JsonObject& jwk) {
  const std::string x = bytes_of(jwk, "x");
  const std::string y = bytes_of(jwk, "y");
  if (x.size() != p256_bytes || y.size() != p256_bytes) return nullptr;
  const std::string point = '\x04' + x + y;
  const ParameterList list(OSSL_PARAM_BLD_new());
  const bool listed =
      list &&
      OSSL_PARAM_BLD_push_utf8_string(list.get(), OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0) == 1 &&
      OSSL_PARAM_BLD_push_octet_string(list.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                       point.size()) == 1;
  return listed ? make_key("EC", list) : nullptr;
}

PublicKey read_signing_key(const JsonObject& jwk) {
  if (jwk.contains("use") && text_of(jwk, "use") != "sig") return nullptr;
  const Json* operations = jwk.if_contains("key_ops");
  if (operations != nullptr && !is_or_lists(*operations, "verify")) return nullptr;
  if (text_of(jwk, "kty") == "RSA") return read_rsa_key(jwk);
  if (text_of(jwk, "kty") == "EC" && text_of(jwk, "crv") == "P-256") return read_p256_key(jwk);
  return nullptr;
}

/// A token has the two numbers side by side, and OpenSSL wants DER. Empty if it is malformed.
std::string ecdsa_to_der(std::string_view signature) {
  if (signature.size() != 2 * p256_bytes) return {};
  Number r = to_number(signature.substr(0, p256_bytes));
  Number s = to_number(signature.substr(p256_bytes));
  const Owned<ECDSA_SIG, ECDSA_SIG_free> pair(ECDSA_SIG_new());
  if (!r || !s || !pair || ECDSA_SIG_set0(pair.get(), r.release(), s.release()) != 1) return {};
  std::string der(3 * p256_bytes, '\0');
  auto* end = reinterpret_cast<unsigned char*>(der.data());
  der.resize(static_cast<std::size_t>(std::max(i2d_ECDSA_SIG(pair.get(), &end), 0)));
  return der;
}

bool is_signed_by(const UnverifiedJwt& token, EVP_PKEY* key) {
  const bool is_ecdsa = token.algorithm == JwtAlgorithm::es256;
  if (EVP_PKEY_is_a(key, is_ecdsa ? "EC" : "RSA") != 1) return false;
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  EVP_PKEY_CTX* options = nullptr;
  if (!context || EVP_DigestVerifyInit(context.get(), &options, EVP_sha256(), nullptr, key) != 1) {
    return false;
  }
  if (token.algorithm == JwtAlgorithm::ps256 &&
      (EVP_PKEY_CTX_set_rsa_padding(options, RSA_PKCS1_PSS_PADDING) != 1 ||
       EVP_PKEY_CTX_set_rsa_pss_saltlen(options, RSA_PSS_SALTLEN_DIGEST) != 1)) {
    return false;
  }
  const std::string signature = is_ecdsa ? ecdsa_to_der(token.signature) : token.signature;
  return EVP_DigestVerify(context.get(), octets(signature), signature.size(),
                          octets(token.signed_text), token.signed_text.size()) == 1;
}

}  // namespace
}  // namespace jose

std::optional<KeySet> KeySet::parse(std::string_view json) {
  const auto document = jose::parse_object(json);
  const Json* listed = document ? document->if_contains("keys") : nullptr;
  if (listed == nullptr || !listed->is_array() || listed->get_array().size() > max_keys) {
    return std::nullopt;
  }
  KeySet set;
  for (const Json& item : listed->get_array()) {
    const JsonObject* jwk = item.if_object();
    auto key = jwk != nullptr ? jose::read_signing_key(*jwk) : nullptr;
    if (!key) continue;
    set.keys_.push_back({std::string(jose::text_of(*jwk, "kid")),
                         std::string(jose::text_of(*jwk, "alg")), std::move(key)});
  }
  ERR_clear_error();
  return set;
}

KeySet::Signature KeySet::check(const UnverifiedJwt& token) const {
  Signature found = Signature::unknown_key;
  for (const Key& key : keys_) {
    if (!token.key_id.empty() && key.id != token.key_id) continue;
    const bool suits = key.algorithm.empty() || key.algorithm == name_of(token.algorithm);
    if (suits && jose::is_signed_by(token, key.value.get())) return Signature::good;
    // What is left in this thread's queue would be blamed on its next TLS call.
    ERR_clear_error();
    if (!token.key_id.empty()) found = Signature::bad;
  }
  return found;
}

}  // namespace admin_api
