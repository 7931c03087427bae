#include "hsm/keyring.hpp"

#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "hsm/aes.hpp"

namespace hsm {

struct FreeMac {
  void operator()(EVP_MAC_CTX* context) const { EVP_MAC_CTX_free(context); }
};
using MacContext = std::unique_ptr<EVP_MAC_CTX, FreeMac>;

namespace {

using base::ErrorCode;

void wipe(std::string& secret) { OPENSSL_cleanse(secret.data(), secret.size()); }

AesKey take_key(std::string& bytes) {
  AesKey key{};
  std::copy_n(bytes.begin(), key.size(), key.begin());
  wipe(bytes);
  return key;
}

/// Binds a wrapped key to its place, so that one cannot be swapped for another.
std::string wrapping_context(const DataKey& key) {
  return fmt::format("data key {} for {}", key.id.number, static_cast<int>(key.purpose));
}

MacContext keyed_hmac(const AesKey& key) {
  EVP_MAC* const hmac = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  MacContext context(EVP_MAC_CTX_new(hmac));
  EVP_MAC_free(hmac);
  std::string digest = "SHA256";
  const std::array settings{
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  must(EVP_MAC_init(context.get(), key.data(), key.size(), settings.data()));
  return context;
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  must(RAND_priv_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)));
  return bytes;
}

MasterKey::~MasterKey() { OPENSSL_cleanse(bytes_.data(), bytes_.size()); }

base::Result<MasterKey> MasterKey::create(const std::filesystem::path& file) {
  MasterKey key;
  std::string bytes = random_bytes(key.bytes_.size());
  std::string line = base::to_hex(bytes) + "\n";
  const auto written = base::create_private_file(file, line);
  wipe(line);
  key.bytes_ = take_key(bytes);
  if (!written) return base::fail(written);
  return key;
}

base::Result<MasterKey> MasterKey::load(const std::filesystem::path& file) {
  using std::filesystem::perms;
  auto text = base::read_file(file, 4096);
  if (!text) return base::fail(text);
  auto bytes = base::from_hex(base::trim(*text));
  wipe(*text);
  MasterKey key;
  if (!bytes || bytes->size() != key.bytes_.size()) {
    return base::fail(ErrorCode::invalid_format, file.string(), "a master key is 64 hex digits");
  }
  key.bytes_ = take_key(*bytes);
  std::error_code unknown;
  if ((status(file, unknown).permissions() & (perms::group_all | perms::others_all)) !=
      perms::none) {
    return base::fail(ErrorCode::forbidden, file.string(),
                      "other users can reach the master key; run chmod 600 on it");
  }
  return key;
}

struct CardHasher::Cipher {
  KeyVersion version;
  BlockCmac cmac;
};

CardHasher::CardHasher(std::unique_ptr<Cipher> cipher) : cipher_(std::move(cipher)) {}
CardHasher::CardHasher(CardHasher&&) noexcept = default;
CardHasher& CardHasher::operator=(CardHasher&&) noexcept = default;
CardHasher::~CardHasher() = default;

// The first byte keeps the two kinds of name apart: a number's length, or 0xFF.
Fingerprint CardHasher::of_pan(const base::Pan& pan) {
  const std::string_view digits = pan.reveal();
  AesBlock block{static_cast<char>(digits.size())};
  for (std::size_t i = 0; i < digits.size(); ++i) {
    block[1 + i / 2] = static_cast<char>(block[1 + i / 2] * 16 + (digits[i] - '0'));
  }
  return {cipher_->version, cipher_->cmac(block)};
}

Fingerprint CardHasher::of_processor_id(std::string_view id) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(id.data()), id.size(), hash.data());
  AesBlock block{'\xFF'};
  std::copy_n(hash.begin(), block.size() - 1, block.begin() + 1);
  return {cipher_->version, cipher_->cmac(block)};
}

struct Keyring::Keys {
  std::map<KeyVersion, AesKey> clear;
  std::map<KeyPurpose, KeyVersion> newest;
  MacContext hmac;

  ~Keys() {
    for (auto& [version, key] : clear) OPENSSL_cleanse(key.data(), key.size());
  }
};

constexpr std::array purposes{KeyPurpose::card_index, KeyPurpose::sealing,
                              KeyPurpose::fingerprints};

void Keyring::generate(Tables& tables, const MasterKey& master, tables::Step& step) {
  for (const KeyPurpose purpose : purposes) {
    DataKey key{.id = step.next_id(tables.data_keys), .purpose = purpose};
    std::string clear = random_bytes(AesKey().size());
    key.wrapped = gcm_seal(master.bytes_, wrapping_context(key), clear);
    wipe(clear);
    step.put(tables.data_keys, key);
  }
}

base::Result<Keyring> Keyring::open(const tables::Reader& stored, const MasterKey& master) {
  auto keys = std::make_shared<Keys>();
  bool all_opened = true;
  stored.all<DataKey>([&](const DataKey& key) {
    auto clear = gcm_open(master.bytes_, wrapping_context(key), key.wrapped);
    if (!clear || clear->size() != AesKey().size()) {
      all_opened = false;
      return;
    }
    keys->clear[key.id] = take_key(*clear);
    keys->newest[key.purpose] = key.id;
  });
  if (!all_opened) {
    return base::fail(ErrorCode::forbidden, "", "this master key is not the one for this data");
  }
  if (keys->newest.size() < purposes.size()) {
    return base::fail(ErrorCode::damaged, "", "the store has no data keys: `init` did not finish");
  }
  keys->hmac = keyed_hmac(keys->clear.at(keys->newest.at(KeyPurpose::fingerprints)));
  return Keyring(std::move(keys));
}

CardHasher Keyring::card_hasher() const {
  const KeyVersion version = keys_->newest.at(KeyPurpose::card_index);
  return CardHasher(std::make_unique<CardHasher::Cipher>(
      CardHasher::Cipher{version, BlockCmac(keys_->clear.at(version))}));
}

Sealed Keyring::seal(std::string_view context, std::string_view clear) const {
  const KeyVersion version = keys_->newest.at(KeyPurpose::sealing);
  return {version, gcm_seal(keys_->clear.at(version), context, clear)};
}

base::Result<std::string> Keyring::unseal(std::string_view context, const Sealed& sealed) const {
  const auto key = keys_->clear.find(sealed.key);
  auto clear =
      key == keys_->clear.end() ? std::nullopt : gcm_open(key->second, context, sealed.bytes);
  if (!clear) return base::fail(ErrorCode::damaged, std::string(context), "it cannot be unsealed");
  return *std::move(clear);
}

Fingerprint Keyring::fingerprint(std::string_view context, std::string_view bytes) const {
  const MacContext mac(EVP_MAC_CTX_dup(keys_->hmac.get()));
  must(mac != nullptr);
  for (const std::string_view part : {context, std::string_view("\0", 1), bytes}) {
    must(EVP_MAC_update(mac.get(), reinterpret_cast<const unsigned char*>(part.data()),
                        part.size()));
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> full{};
  std::size_t size = 0;
  must(EVP_MAC_final(mac.get(), full.data(), &size, full.size()));
  Fingerprint fingerprint{keys_->newest.at(KeyPurpose::fingerprints)};
  std::copy_n(full.begin(), fingerprint.digest.size(), fingerprint.digest.begin());
  return fingerprint;
}

}  // namespace hsm
