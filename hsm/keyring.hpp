#pragma once

#include <array>
#include <memory>

#include "base/pan.hpp"
#include "base/result.hpp"
#include "hsm/master_key.hpp"
#include "hsm/pin.hpp"
#include "tables/step.hpp"

namespace hsm {

struct DataKeyTag;
using KeyVersion = base::Id<DataKeyTag>;

enum class KeyPurpose : std::uint8_t {
  none = 0,
  card_index = 1,
  sealing = 2,
  fingerprints = 3,
  pin_references = 4,
};

/// A key that protects stored data, wrapped by the master key.
struct DataKey {
  static constexpr tables::Spec spec{20, "data_keys"};
  KeyVersion id;
  KeyPurpose purpose{};
  std::string wrapped;

  static auto fields(auto& self) { return std::tie(self.purpose, self.wrapped); }
};

struct PersonKeyTag;
/// A place in the vault; see PersonKeys.
using PersonKey = base::Id<PersonKeyTag>;

/// How many places in the vault are taken. Its key is zero.
struct PersonCount {
  static constexpr tables::Spec spec{25, "person_count"};
  std::uint8_t id = 0;
  std::uint64_t count = 0;

  static auto fields(auto& self) { return std::tie(self.count); }
};

/// Four bytes of the SHA-256 of a person's share, by which `verify` knows another's.
struct PersonMark {
  static constexpr tables::Spec spec{26, "person_marks", tables::Residency::cached};
  tables::About<PersonKey> id;
  std::string mark;

  static auto fields(auto& self) { return std::tie(self.mark); }
};

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();
  tables::Table<DataKey> data_keys;
  tables::Table<Key> keys;
  tables::Table<MasterRecord> master;
  tables::Table<KeyHistory> key_histories;
  tables::Table<KeyList> key_list;
  tables::Table<PersonCount> person_count;
  tables::Table<PersonMark> person_marks;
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
  /// For a new store: names its master key, and adds a key for each purpose. It fails only if a
  /// token does.
  static base::Result<> generate(Tables& tables, const MasterKey& master, tables::Step& step);
  /// Fails if `master` is not the key that wrapped them.
  [[nodiscard]] static base::Result<Keyring> open(const tables::Reader& stored,
                                                  const MasterKey& master);

  /// The same rows, under another master key.
  [[nodiscard]] base::Result<std::vector<DataKey>> rewrap(std::vector<DataKey> rows,
                                                          const MasterKey& master) const;

  [[nodiscard]] CardHasher card_hasher() const;

  /// AES-256-GCM. `context` says what the bytes are, and must be the same to unseal them. With
  /// a `share`, the key is the HMAC-SHA-256 of that under the data key.
  [[nodiscard]] Sealed seal(std::string_view context, std::string_view clear,
                            std::string_view share = {}) const;
  [[nodiscard]] base::Result<std::string> unseal(std::string_view context, const Sealed& sealed,
                                                 std::string_view share = {}) const;

  /// HMAC-SHA-256, cut to 128 bits.
  [[nodiscard]] Fingerprint fingerprint(std::string_view context, std::string_view bytes) const;

  /// One AES block with random fill. Only a Session opens it. If the digits are not 1 to 12 decimal
  /// ones, no PIN will match.
  [[nodiscard]] SealedPinReference seal_pin_reference(const PinReference& reference) const;

 private:
  friend class Engine;
  struct Keys;

  /// It has no digits if `sealed` is empty or not of this keyring.
  [[nodiscard]] PinReference open_pin_reference(const SealedPinReference& sealed) const;

  explicit Keyring(std::shared_ptr<const Keys> keys) : keys_(std::move(keys)) {}

  std::shared_ptr<const Keys> keys_;
};

/// From the operating system's generator, fit for secrets.
[[nodiscard]] std::string random_bytes(std::size_t count);

}  // namespace hsm
