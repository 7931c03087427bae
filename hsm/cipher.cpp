// A chip's cryptogram takes two keys that are used once. OpenSSL's EVP interface spends longer
// setting a key up than using it, so this file alone calls the low-level functions.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "hsm/cipher.hpp"

#include <openssl/aes.h>
#include <openssl/crypto.h>
#include <openssl/des.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <bit>
#include <new>

#include "hsm/aes.hpp"

namespace hsm {
namespace {

DES_cblock* des_block(Bytes& bytes, std::size_t at) {
  return reinterpret_cast<DES_cblock*>(bytes.data() + at);
}

}  // namespace

union HostCipher::Schedules {
  std::array<DES_key_schedule, 3> des;
  struct {
    AES_KEY encrypt;
    AES_KEY decrypt;
  } aes;
};

HostCipher::HostCipher(Algorithm algorithm, std::string_view key)
    : Cipher(algorithm, key.size()), key_{key} {
  static_assert(sizeof(Schedules) <= sizeof schedules_ && alignof(Schedules) <= 8);
  base::invariant(is_key_size(algorithm, key.size()), "a key has the wrong size");
  Schedules& made = *new (schedules_.data()) Schedules;
  if (algorithm == Algorithm::aes) {
    const int bits = static_cast<int>(key.size() * 8);
    AES_set_encrypt_key(key_.data(), bits, &made.aes.encrypt);
    AES_set_decrypt_key(key_.data(), bits, &made.aes.decrypt);
    return;
  }
  for (std::size_t part = 0; part < key.size() / 8; ++part) {
    DES_set_key_unchecked(des_block(key_, part * 8), &made.des[part]);
  }
}

HostCipher::~HostCipher() { ::explicit_bzero(schedules_.data(), schedules_.size()); }

HostCipher::Schedules& HostCipher::schedules() const {
  return *std::launder(reinterpret_cast<Schedules*>(schedules_.data()));
}

void HostCipher::run(Bytes& data, bool encrypt) const {
  Schedules& keys = schedules();
  for (std::size_t at = 0; at < data.size(); at += block_size()) {
    if (algorithm() == Algorithm::tdes) {
      DES_ecb3_encrypt(des_block(data, at), des_block(data, at), &keys.des[0], &keys.des[1],
                       &keys.des[key_size() == 24 ? 2 : 0], encrypt ? DES_ENCRYPT : DES_DECRYPT);
    } else if (encrypt) {
      AES_encrypt(&data[at], &data[at], &keys.aes.encrypt);
    } else {
      AES_decrypt(&data[at], &data[at], &keys.aes.decrypt);
    }
  }
}

Bytes HostCipher::encrypt(Bytes data) const {
  run(data, true);
  return data;
}

Bytes HostCipher::decrypt(Bytes data) const {
  run(data, false);
  return data;
}

Bytes HostCipher::encrypt_single(Bytes block) const {
  DES_ecb_encrypt(des_block(block, 0), des_block(block, 0), &schedules().des[0], DES_ENCRYPT);
  return block;
}

void HostCipher::derive(const Bytes& data, std::size_t size, Use use) const {
  use(HostCipher(algorithm(), encrypt(data).view(0, size)));
}

bool is_key_size(Algorithm algorithm, std::size_t size) {
  if (algorithm == Algorithm::aes) return size == 16 || size == 24 || size == 32;
  return algorithm == Algorithm::tdes && (size == 16 || size == 24);
}

bool is_weak_key(Algorithm algorithm, std::string_view key) {
  if (algorithm != Algorithm::tdes) return same_secret(key, Bytes(key.size()).view());
  Bytes parts = with_odd_parity({key});
  for (std::size_t at = 0; at < parts.size(); at += 8) {
    if (DES_is_weak_key(des_block(parts, at)) != 0) return true;
    if (at > 0 && same_secret(parts.view(at - 8, 8), parts.view(at, 8))) return true;
  }
  return false;
}

Bytes with_odd_parity(Bytes key) {
  for (std::size_t i = 0; i < key.size(); ++i) {
    key[i] = static_cast<std::uint8_t>(key[i] ^ (1 - std::popcount(key[i]) % 2));
  }
  return key;
}

Bytes sha1(std::string_view data) {
  Bytes hash(SHA_DIGEST_LENGTH);
  SHA_CTX context;
  must(SHA1_Init(&context));
  must(SHA1_Update(&context, data.data(), data.size()));
  must(SHA1_Final(hash.data(), &context));
  return hash;
}

Bytes sha256(std::string_view data) {
  Bytes hash(SHA256_DIGEST_LENGTH);
  SHA256(reinterpret_cast<const unsigned char*>(data.data()), data.size(), hash.data());
  return hash;
}

Bytes random_block(std::size_t size) {
  Bytes bytes(size);
  must(RAND_priv_bytes(bytes.data(), static_cast<int>(size)));
  return bytes;
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace hsm
