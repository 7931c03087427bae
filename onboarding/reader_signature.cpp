#include "onboarding/reader_signature.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <array>
#include <memory>

namespace onboarding {
namespace {

using PublicKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using MemoryBio = std::unique_ptr<BIO, decltype(&BIO_free)>;

PublicKey read_public_key(std::string_view pem) {
  const MemoryBio text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // Or else OpenSSL would ask the terminal for the password of an encrypted key.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  PublicKey key(PEM_read_bio_PUBKEY(text.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  ERR_clear_error();
  return key;
}

bool is_ed25519(const PublicKey& key) { return EVP_PKEY_is_a(key.get(), "ED25519") == 1; }

bool is_p256(const PublicKey& key) {
  std::array<char, 32> group{};
  return EVP_PKEY_get_group_name(key.get(), group.data(), group.size(), nullptr) == 1 &&
         std::string_view(group.data()) == "prime256v1";
}

}  // namespace

base::Result<std::string> parse_reader_key(std::string_view pem) {
  const PublicKey key = read_public_key(pem);
  const MemoryBio out(BIO_new(BIO_s_mem()), BIO_free);
  if (!key || !(is_ed25519(key) || is_p256(key)) ||
      PEM_write_bio_PUBKEY(out.get(), key.get()) != 1) {
    return base::fail(base::ErrorCode::invalid_format, "",
                      "must be a P-256 or Ed25519 public key in PEM");
  }
  std::string clean(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), clean.data(), static_cast<int>(clean.size()));
  return clean;
}

bool is_signed_by(std::string_view pem, std::string_view message, std::string_view signature) {
  const PublicKey key = read_public_key(pem);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> check(EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free);
  const bool is_good =
      key &&
      EVP_DigestVerifyInit(check.get(), nullptr, is_ed25519(key) ? nullptr : EVP_sha256(), nullptr,
                           key.get()) == 1 &&
      EVP_DigestVerify(check.get(), reinterpret_cast<const unsigned char*>(signature.data()),
                       signature.size(), reinterpret_cast<const unsigned char*>(message.data()),
                       message.size()) == 1;
  ERR_clear_error();
  return is_good;
}

}  // namespace onboarding
