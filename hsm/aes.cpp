#include "hsm/aes.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/invariant.hpp"

namespace hsm {
namespace {

constexpr std::size_t nonce_bytes = 12;
constexpr std::size_t tag_bytes = 16;

const unsigned char* raw(const char* bytes) {
  return reinterpret_cast<const unsigned char*>(bytes);
}
const unsigned char* raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* raw(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

CipherContext new_context() {
  CipherContext context(EVP_CIPHER_CTX_new());
  must(context != nullptr);
  return context;
}

/// Runs GCM over `in`, short of its final call.
CipherContext run_gcm(const AesKey& key, std::string_view nonce, bool encrypt,
                      std::string_view context, std::string_view in, char* out) {
  // Fetched once: looking the cipher up by name takes longer than a short seal.
  static const EVP_CIPHER* const gcm = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
  CipherContext cipher = new_context();
  must(EVP_CipherInit_ex2(cipher.get(), gcm, key.data(), raw(nonce), encrypt, nullptr));
  int size = 0;
  must(EVP_CipherUpdate(cipher.get(), nullptr, &size, raw(context),
                        static_cast<int>(context.size())));
  must(EVP_CipherUpdate(cipher.get(), raw(out), &size, raw(in), static_cast<int>(in.size())));
  return cipher;
}

}  // namespace

void must(int status) { base::invariant(status == 1, "OpenSSL failed"); }

void FreeCipher::operator()(evp_cipher_ctx_st* context) const { EVP_CIPHER_CTX_free(context); }

std::string gcm_seal(const AesKey& key, std::string_view context, std::string_view clear) {
  std::string sealed(nonce_bytes + clear.size() + tag_bytes, '\0');
  must(RAND_bytes(raw(sealed.data()), nonce_bytes));
  const auto cipher = run_gcm(key, std::string_view(sealed).substr(0, nonce_bytes), true, context,
                              clear, &sealed[nonce_bytes]);
  char* const tag = &sealed[sealed.size() - tag_bytes];
  int size = 0;
  must(EVP_CipherFinal_ex(cipher.get(), raw(tag), &size));
  must(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_GET_TAG, tag_bytes, tag));
  return sealed;
}

std::optional<std::string> gcm_open(const AesKey& key, std::string_view context,
                                    std::string_view sealed) {
  if (sealed.size() < nonce_bytes + tag_bytes) return std::nullopt;
  std::string clear(sealed.size() - nonce_bytes - tag_bytes, '\0');
  std::string tag(sealed.substr(sealed.size() - tag_bytes));
  const auto cipher = run_gcm(key, sealed.substr(0, nonce_bytes), false, context,
                              sealed.substr(nonce_bytes, clear.size()), clear.data());
  must(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_SET_TAG, tag_bytes, tag.data()));
  int size = 0;
  if (EVP_CipherFinal_ex(cipher.get(), raw(tag.data()), &size) != 1) return std::nullopt;
  return clear;
}

BlockCmac::BlockCmac(const AesKey& key) : context_(new_context()) {
  must(EVP_EncryptInit_ex2(context_.get(), EVP_aes_256_ecb(), key.data(), nullptr, nullptr));
  must(EVP_CIPHER_CTX_set_padding(context_.get(), 0));
  // K1 is the encrypted zero block, doubled in GF(2^128).
  const AesBlock zero = encrypt({});
  const auto byte = [&](std::size_t i) -> unsigned { return i < 16 ? raw(zero.data())[i] : 0U; };
  for (std::size_t i = 0; i < 16; ++i) {
    const unsigned reduction = i == 15 ? (byte(0) >> 7U) * 0x87U : 0U;
    subkey_[i] = static_cast<char>((byte(i) << 1U | byte(i + 1) >> 7U) ^ reduction);
  }
}

AesBlock BlockCmac::operator()(AesBlock message) {
  for (std::size_t i = 0; i < 16; ++i) message[i] = static_cast<char>(message[i] ^ subkey_[i]);
  return encrypt(message);
}

AesBlock BlockCmac::encrypt(const AesBlock& block) {
  AesBlock out{};
  int size = 0;
  must(EVP_EncryptUpdate(context_.get(), raw(out.data()), &size, raw(block.data()), 16));
  return out;
}

}  // namespace hsm
