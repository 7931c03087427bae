#pragma once

#include "base/function_ref.hpp"
#include "hsm/bytes.hpp"
#include "hsm/keys.hpp"

// Inside hsm/ only.
namespace hsm {

/// TDES or AES under one key, wherever that key is. The payment algorithms are written over this.
/// Its data is whole blocks, in ECB mode. One in a token throws DeviceFailure.
class Cipher {
 public:
  using Use = base::FunctionRef<void(const Cipher&)>;

  Cipher(Algorithm algorithm, std::size_t key_size) : algorithm_(algorithm), key_size_(key_size) {}
  Cipher(const Cipher&) = delete;
  Cipher& operator=(const Cipher&) = delete;
  virtual ~Cipher() = default;

  [[nodiscard]] Algorithm algorithm() const { return algorithm_; }
  [[nodiscard]] std::size_t key_size() const { return key_size_; }
  [[nodiscard]] std::size_t block_size() const { return algorithm_ == Algorithm::aes ? 16 : 8; }

  [[nodiscard]] virtual Bytes encrypt(Bytes data) const = 0;
  [[nodiscard]] virtual Bytes decrypt(Bytes data) const = 0;
  /// Single DES under the first part of a TDES key. A token can do it only with a derived key.
  [[nodiscard]] virtual Bytes encrypt_single(Bytes block) const = 0;
  /// Lends `use` the key that is the first `size` bytes of the encryption of `data`.
  virtual void derive(const Bytes& data, std::size_t size, Use use) const = 0;
  /// Empty if it is in a token.
  [[nodiscard]] virtual std::string_view clear_key() const { return {}; }

 private:
  Algorithm algorithm_;
  std::size_t key_size_;
};

/// A key in this process's memory. It never allocates, and any thread may use it.
class HostCipher final : public Cipher {
 public:
  /// The key must have a size that `is_key_size` allows.
  HostCipher(Algorithm algorithm, std::string_view key);
  ~HostCipher() override;

  [[nodiscard]] Bytes encrypt(Bytes data) const override;
  [[nodiscard]] Bytes decrypt(Bytes data) const override;
  [[nodiscard]] Bytes encrypt_single(Bytes block) const override;
  void derive(const Bytes& data, std::size_t size, Use use) const override;
  [[nodiscard]] std::string_view clear_key() const override { return key_.view(); }

 private:
  union Schedules;
  [[nodiscard]] Schedules& schedules() const;
  void run(Bytes& data, bool encrypt) const;

  Bytes key_;
  /// Mutable because OpenSSL's DES functions lack `const`; they do not write to it.
  alignas(8) mutable std::array<std::byte, 512> schedules_;
};

[[nodiscard]] bool is_key_size(Algorithm algorithm, std::size_t size);
/// All zeros; or, for TDES, no better than single DES, or with one of DES's weak keys as a part.
[[nodiscard]] bool is_weak_key(Algorithm algorithm, std::string_view key);
[[nodiscard]] Bytes with_odd_parity(Bytes key);

[[nodiscard]] Bytes sha1(std::string_view data);
[[nodiscard]] Bytes sha256(std::string_view data);
[[nodiscard]] Bytes random_block(std::size_t size);
/// In a time that depends only on the sizes.
[[nodiscard]] bool same_secret(std::string_view a, std::string_view b);

}  // namespace hsm
