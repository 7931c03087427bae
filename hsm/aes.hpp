#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_cipher_ctx_st;

// Inside hsm/ only: these take clear keys.
namespace hsm {

using AesKey = std::array<unsigned char, 32>;
using AesBlock = std::array<char, 16>;

/// Stops the process unless OpenSSL reported success. With valid arguments it fails only when it
/// has no memory or no entropy.
void must(int status);

struct FreeCipher {
  void operator()(evp_cipher_ctx_st* context) const;
};
using CipherContext = std::unique_ptr<evp_cipher_ctx_st, FreeCipher>;

/// A random 12-byte nonce, the ciphertext, and a 16-byte tag.
[[nodiscard]] std::string gcm_seal(const AesKey& key, std::string_view context,
                                   std::string_view clear);
[[nodiscard]] std::optional<std::string> gcm_open(const AesKey& key, std::string_view context,
                                                  std::string_view sealed);

/// AES-CMAC (NIST SP 800-38B) of a message of exactly one block. That takes one encryption, where
/// OpenSSL's general CMAC would add its set-up to every authorization.
class BlockCmac {
 public:
  explicit BlockCmac(const AesKey& key);
  [[nodiscard]] AesBlock operator()(AesBlock message);

 private:
  AesBlock encrypt(const AesBlock& block);

  CipherContext context_;
  AesBlock subkey_{};
};

}  // namespace hsm
