// The software back end: a master key in a file, and every key in this process.

#include <openssl/evp.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "hsm/aes.hpp"
#include "hsm/algorithms.hpp"
#include "hsm/custody.hpp"
#include "hsm/secp256k1.hpp"

namespace hsm {
namespace {

/// A key for one purpose, by NIST SP 800-108 in counter mode.
Bytes derive_from_master(const Bytes& master, std::string_view label) {
  const HostCipher key(Algorithm::aes, master.view());
  const auto part = [&](std::string_view counter) {
    return cmac(key, Bytes{counter, label, std::string_view("\0\1\0", 3)}.view());
  };
  return {part("\1").view(), part("\2").view()};
}

class SoftwareCustody final : public Custody {
 public:
  explicit SoftwareCustody(const Bytes& master) : wrapping_(derive_from_master(master, "wrap")) {
    std::copy_n(derive_from_master(master, "seal").data(), sealing_.size(), sealing_.begin());
  }
  ~SoftwareCustody() override { OPENSSL_cleanse(sealing_.data(), sealing_.size()); }

  std::string seal(std::string_view context, std::string_view clear) override {
    return gcm_seal(sealing_, context, clear);
  }
  std::optional<std::string> unseal(std::string_view context, std::string_view sealed) override {
    return gcm_open(sealing_, context, sealed);
  }

  std::string wrap(const Bytes& key) override {
    std::string wrapped(key.size() + key_wrap_overhead, '\0');
    run_key_wrap(true, key.view(), wrapped.data());
    return wrapped;
  }
  Bytes unwrap(std::string_view wrapped) override {
    Bytes key(wrapped.size() - key_wrap_overhead);
    run_key_wrap(false, wrapped, key.data());
    return key;
  }
  std::unique_ptr<Cipher> load(Algorithm algorithm, std::string_view wrapped) override {
    return std::make_unique<HostCipher>(algorithm, unwrap(wrapped).view());
  }

  Signer generate_signer() override {
    const secp256k1::KeyPair pair = secp256k1::generate();
    return {wrap(pair.private_key), pair.public_key};
  }
  std::string adopt_signer(const Bytes& private_key) override { return wrap(private_key); }
  std::string sign(std::string_view handle, std::string_view digest) override {
    return secp256k1::sign(unwrap(handle), digest);
  }
  /// The handle is all there is of it.
  void destroy_signer(std::string_view /*handle*/) override {}

 private:
  void run_key_wrap(bool encrypt, std::string_view in, void* out) const {
    const CipherContext context(EVP_CIPHER_CTX_new());
    must(context != nullptr);
    must(EVP_CipherInit_ex2(context.get(), EVP_aes_256_wrap(), wrapping_.data(), nullptr, encrypt,
                            nullptr));
    int size = 0;
    if (EVP_CipherUpdate(context.get(), static_cast<unsigned char*>(out), &size,
                         reinterpret_cast<const unsigned char*>(in.data()),
                         static_cast<int>(in.size())) != 1) {
      throw DeviceFailure("a stored key cannot be unwrapped");
    }
  }

  AesKey sealing_{};
  Bytes wrapping_;
};

class FileMaster final : public MasterKey::Holder {
 public:
  explicit FileMaster(const Bytes& key) : key_(key) {}
  std::unique_ptr<Custody> open() const override { return std::make_unique<SoftwareCustody>(key_); }

 private:
  Bytes key_;
};

MasterKey master_of(const Bytes& key) {
  return {derive_from_master(key, "id").view(), Backend::software,
          std::make_shared<FileMaster>(key)};
}

}  // namespace

base::Result<MasterKey> MasterKey::create(const std::filesystem::path& file) {
  const Bytes key = random_block(AesKey().size());
  std::string line = base::to_hex(key.view()) + "\n";
  const auto written = base::create_private_file(file, line);
  wipe(line);
  if (!written) return base::fail(written);
  return master_of(key);
}

base::Result<MasterKey> MasterKey::load(const std::filesystem::path& file) {
  using std::filesystem::perms;
  auto text = base::read_file(file, 4096);
  if (!text) return base::fail(text);
  auto bytes = base::from_hex(base::trim(*text));
  wipe(*text);
  if (!bytes || bytes->size() != AesKey().size()) {
    return base::fail(base::ErrorCode::invalid_format, file.string(),
                      "a master key is 64 hex digits");
  }
  const Bytes key{*bytes};
  wipe(*bytes);
  std::error_code unknown;
  if ((status(file, unknown).permissions() & (perms::group_all | perms::others_all)) !=
      perms::none) {
    return base::fail(base::ErrorCode::forbidden, file.string(),
                      "other users can reach the master key; run chmod 600 on it");
  }
  return master_of(key);
}

}  // namespace hsm
