#pragma once

#include <array>
#include <filesystem>
#include <memory>

#include "base/pan.hpp"
#include "base/result.hpp"
#include "tables/step.hpp"

namespace hsm {

using Digest = std::array<char, 16>;

struct DataKeyTag;
using KeyVersion = base::Id<DataKeyTag>;

enum class KeyPurpose : std::uint8_t { none = 0, card_index = 1, sealing = 2, fingerprints = 3 };

/// A key that protects stored data, wrapped by the master key.
struct DataKey {
  static constexpr tables::Spec spec{20, "data_keys"};
  KeyVersion id;
  KeyPurpose purpose{};
  std::string wrapped;

  static auto fields(auto& self) { return std::tie(self.purpose, self.wrapped); }
};

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();
  tables::Table<DataKey> data_keys;
};

/// Encrypted and authenticated bytes.
struct Sealed {
  KeyVersion key;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.key, self.bytes); }
};

/// A keyed hash: it shows whether two secrets are equal, and nothing else.
struct Fingerprint {
  KeyVersion key;
  Digest digest{};

  static auto fields(auto& self) { return std::tie(self.key, self.digest); }
  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;
};

/// The one clear secret. It only wraps data keys.
class MasterKey {
 public:
  /// Writes a new random key to a new file of mode 0600.
  [[nodiscard]] static base::Result<MasterKey> create(const std::filesystem::path& file);
  /// Refuses a file that others can read.
  [[nodiscard]] static base::Result<MasterKey> load(const std::filesystem::path& file);

  MasterKey(const MasterKey&) = default;
  MasterKey& operator=(const MasterKey&) = default;
  ~MasterKey();

 private:
  friend class Keyring;
  MasterKey() = default;

  std::array<unsigned char, 32> bytes_{};
};

/// Hashes what names a card, for the card index. Use one for each thread.
class CardHasher {
 public:
  CardHasher(CardHasher&&) noexcept;
  CardHasher& operator=(CardHasher&&) noexcept;
  ~CardHasher();

  [[nodiscard]] Fingerprint of_pan(const base::Pan& pan);
  /// For a processor's own id for the card.
  [[nodiscard]] Fingerprint of_processor_id(std::string_view id);

 private:
  friend class Keyring;
  struct Cipher;
  explicit CardHasher(std::unique_ptr<Cipher> cipher);

  std::unique_ptr<Cipher> cipher_;
};

/// The data keys, unwrapped. Any thread may use it, and no clear key leaves it.
class Keyring {
 public:
  /// Adds a new key for each purpose.
  static void generate(Tables& tables, const MasterKey& master, tables::Step& step);
  /// Fails if `master` is not the key that wrapped them.
  [[nodiscard]] static base::Result<Keyring> open(const tables::Reader& stored,
                                                  const MasterKey& master);

  [[nodiscard]] CardHasher card_hasher() const;

  /// AES-256-GCM. `context` says what the bytes are, and must be the same to unseal them.
  [[nodiscard]] Sealed seal(std::string_view context, std::string_view clear) const;
  [[nodiscard]] base::Result<std::string> unseal(std::string_view context,
                                                 const Sealed& sealed) const;

  /// HMAC-SHA-256, cut to 128 bits.
  [[nodiscard]] Fingerprint fingerprint(std::string_view context, std::string_view bytes) const;

 private:
  struct Keys;
  explicit Keyring(std::shared_ptr<const Keys> keys) : keys_(std::move(keys)) {}

  std::shared_ptr<const Keys> keys_;
};

/// From the operating system's generator, fit for secrets.
[[nodiscard]] std::string random_bytes(std::size_t count);

}  // namespace hsm
