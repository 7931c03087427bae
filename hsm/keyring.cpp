#include "hsm/keyring.hpp"

#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <map>

#include "base/text.hpp"
#include "hsm/aes.hpp"
#include "hsm/custody.hpp"

namespace hsm {

struct FreeMac {
  void operator()(EVP_MAC_CTX* context) const { EVP_MAC_CTX_free(context); }
};
using MacContext = std::unique_ptr<EVP_MAC_CTX, FreeMac>;

namespace {

using base::ErrorCode;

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

tl::unexpected<base::Error> wrong_master_key() {
  return base::fail(ErrorCode::forbidden, "", "this master key is not the one for this data");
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

AesKey with_share(const AesKey& key, std::string_view share) {
  if (share.empty()) return key;
  AesKey derived{};
  must(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
            reinterpret_cast<const unsigned char*>(share.data()), share.size(), derived.data(),
            nullptr) != nullptr);
  return derived;
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  must(RAND_priv_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)));
  return bytes;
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
  std::map<std::uint64_t, HostCipher> pin_ciphers;  ///< By version.

  ~Keys() {
    for (auto& [version, key] : clear) OPENSSL_cleanse(key.data(), key.size());
  }
};

constexpr std::array purposes{KeyPurpose::card_index, KeyPurpose::sealing, KeyPurpose::fingerprints,
                              KeyPurpose::pin_references};

base::Result<> Keyring::generate(Tables& tables, const MasterKey& master, tables::Step& step) {
  return catching_failure([&] {
    const auto custody = master.holder().open();
    for (const KeyPurpose purpose : purposes) {
      DataKey key{.id = step.next_id(tables.data_keys), .purpose = purpose};
      key.wrapped = custody->seal(wrapping_context(key), random_block(AesKey().size()).view());
      step.put(tables.data_keys, key);
    }
    step.put(
        tables.master,
        MasterRecord{
            .key = master.id(), .backend = master.backend(), .version = 1, .created = step.now()});
    return base::Result<>();
  });
}

base::Result<Keyring> Keyring::open(const tables::Reader& stored, const MasterKey& master) {
  std::vector<DataKey> rows;
  stored.all<DataKey>([&](const DataKey& key) { rows.push_back(key); });
  return catching_failure([&]() -> base::Result<Keyring> {
    const auto custody = master.holder().open();
    auto keys = std::make_shared<Keys>();
    for (const DataKey& key : rows) {
      auto clear = custody->unseal(wrapping_context(key), key.wrapped);
      if (!clear || clear->size() != AesKey().size()) return wrong_master_key();
      if (key.purpose == KeyPurpose::pin_references) {
        keys->pin_ciphers.try_emplace(key.id.number, Algorithm::aes, *clear);
      }
      keys->clear[key.id] = take_key(*clear);
      keys->newest[key.purpose] = key.id;
    }
    if (keys->newest.size() < purposes.size()) {
      return base::fail(ErrorCode::damaged, "",
                        "the store has no data keys: `init` did not finish");
    }
    keys->hmac = keyed_hmac(keys->clear.at(keys->newest.at(KeyPurpose::fingerprints)));
    return Keyring(std::move(keys));
  });
}

base::Result<std::vector<DataKey>> Keyring::rewrap(std::vector<DataKey> rows,
                                                   const MasterKey& master) const {
  return catching_failure([&]() -> base::Result<std::vector<DataKey>> {
    const auto custody = master.holder().open();
    for (DataKey& row : rows) {
      const AesKey& clear = keys_->clear.at(row.id);
      row.wrapped = custody->seal(wrapping_context(row),
                                  {reinterpret_cast<const char*>(clear.data()), clear.size()});
    }
    return std::move(rows);
  });
}

// The block: the method and the index (a nibble each), the count of digits (1 byte), the digits as
// a number (5), the PVK's version (3), and random fill (6).
SealedPinReference Keyring::seal_pin_reference(const PinReference& reference) const {
  const auto number = base::parse_digits(reference.digits.reveal());
  Bytes block = random_block(16);
  block.set_nibble(0, static_cast<unsigned>(reference.method));
  block.set_nibble(1, reference.pvki);
  block.set_number(1, 1, number ? reference.digits.reveal().size() : 0);
  block.set_number(2, 5, number.value_or(0));
  block.set_number(7, 3, reference.key_version);
  const auto& [version, cipher] = *keys_->pin_ciphers.rbegin();
  SealedPinReference sealed{static_cast<std::uint32_t>(version)};
  cipher.encrypt(block).view().copy(sealed.block.data(), sealed.block.size());
  return sealed;
}

PinReference Keyring::open_pin_reference(const SealedPinReference& sealed) const {
  const auto cipher = keys_->pin_ciphers.find(sealed.key);
  if (cipher == keys_->pin_ciphers.end()) return {};
  const Bytes block =
      cipher->second.decrypt({std::string_view(sealed.block.data(), sealed.block.size())});
  if (block[1] > 12) return {};
  Bytes digits(block[1]);
  std::uint64_t number = block.number(2, 5);
  for (std::size_t i = digits.size(); i-- > 0; number /= 10) {
    digits[i] = static_cast<std::uint8_t>('0' + number % 10);
  }
  return {static_cast<PinMethod>(block.nibble(0)), static_cast<std::uint8_t>(block.nibble(1)),
          Secret<12>(digits.view()), static_cast<VersionNumber>(block.number(7, 3))};
}

CardHasher Keyring::card_hasher() const {
  const KeyVersion version = keys_->newest.at(KeyPurpose::card_index);
  return CardHasher(std::make_unique<CardHasher::Cipher>(
      CardHasher::Cipher{version, BlockCmac(keys_->clear.at(version))}));
}

Sealed Keyring::seal(std::string_view context, std::string_view clear,
                     std::string_view share) const {
  const KeyVersion version = keys_->newest.at(KeyPurpose::sealing);
  return {version, gcm_seal(with_share(keys_->clear.at(version), share), context, clear)};
}

base::Result<std::string> Keyring::unseal(std::string_view context, const Sealed& sealed,
                                          std::string_view share) const {
  const auto key = keys_->clear.find(sealed.key);
  auto clear = key == keys_->clear.end()
                   ? std::nullopt
                   : gcm_open(with_share(key->second, share), context, sealed.bytes);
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
