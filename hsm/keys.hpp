#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/inline_string.hpp"
#include "base/result.hpp"
#include "tables/step.hpp"

// The payment keys, as they are stored: wrapped by the master key. Pure.
namespace hsm {

/// Chosen by the operator; see base::is_slug.
using KeyName = base::InlineString<40>;

/// A key does only this one job. The numbers are stored.
enum class KeyUsage : std::uint8_t {
  none = 0,
  pin = 1,  ///< Encrypts PIN blocks in a zone.
  pvk = 2,
  cvk = 3,
  imk_ac = 4,
  mac = 5,
  bdk = 6,  ///< DUKPT's base key, for PIN blocks.
  kek = 7,  ///< Encrypts keys on their way in or out.
  signing = 8,
};

enum class Algorithm : std::uint8_t { none = 0, tdes = 1, aes = 2, secp256k1 = 3 };

[[nodiscard]] std::string_view name_of(KeyUsage usage);
[[nodiscard]] std::string_view name_of(Algorithm algorithm);

/// Inbound is to decrypt, verify or unwrap, and outbound to encrypt, generate or wrap.
enum class KeyMode : std::uint8_t { any = 0, inbound = 1, outbound = 2 };
enum class Backend : std::uint8_t { software = 0, pkcs11 = 1 };

[[nodiscard]] std::string_view name_of(KeyMode mode);
[[nodiscard]] std::string_view name_of(Backend backend);

using Digest = std::array<char, 16>;
/// Bytes that name a master key, and tell nothing about it.
using MasterId = base::InlineString<8>;

/// What the key block that brought a key allows. A key from anywhere else has no limit.
struct KeyLimits {
  base::InlineString<2> block_usage;  ///< Such as V1, which is narrower than `pvk`.
  KeyMode mode{};
  bool never_export = false;

  [[nodiscard]] bool allows(KeyMode wanted) const { return mode == KeyMode::any || mode == wanted; }

  static auto fields(auto& self) {
    return std::tie(self.block_usage, self.mode, self.never_export);
  }
};

/// A key that only the device can use.
struct WrappedKey {
  KeyUsage usage{};
  Algorithm algorithm{};
  std::string check_value;  ///< Bytes: three for TDES, and five for AES.
  std::string bytes;        ///< Empty once it is retired.
  MasterId master;
  Digest fingerprint{};  ///< A keyed hash. Check values are too short to tell keys apart.
  KeyLimits limits;
  std::string public_key;  ///< Of a signing key: 04, x and y.

  static auto fields(auto& self) {
    return std::tie(self.usage, self.algorithm, self.check_value, self.bytes, self.master,
                    self.fingerprint, self.limits, self.public_key);
  }
};

/// Counted from 1 under each name.
using VersionNumber = std::uint32_t;

struct Key {
  struct Version {
    VersionNumber number = 0;
    WrappedKey key;
    base::Instant created;
    base::Instant retired;  ///< Zero while it is in use.
    std::string request;    ///< The message of a peer's that it was made for, if any.

    [[nodiscard]] bool in_use() const { return retired == base::Instant(); }

    static auto fields(auto& self) {
      return std::tie(self.number, self.key, self.created, self.retired, self.request);
    }
  };

  static constexpr tables::Spec spec{21, "keys"};
  KeyName id;
  KeyUsage usage{};
  std::vector<Version> versions;  ///< Oldest first.
  std::uint64_t revision = 0;     ///< Rises with each change.

  /// The newest version that is in use, or null.
  [[nodiscard]] const Version* current() const {
    const auto found =
        std::find_if(versions.rbegin(), versions.rend(), std::mem_fn(&Version::in_use));
    return found == versions.rend() ? nullptr : &*found;
  }

  static auto fields(auto& self) { return std::tie(self.usage, self.versions, self.revision); }
};

inline constexpr std::size_t max_versions_in_use = 16;
inline constexpr std::size_t max_retired_listed = 8;
inline constexpr std::size_t max_remembered_values = 512;
/// So that one step can rewrap them all.
inline constexpr std::size_t max_versions_in_all = 1000;

/// The fingerprints of a key's versions that its row lists no more, oldest first.
struct KeyHistory {
  static constexpr tables::Spec spec{23, "key_histories"};
  KeyName id;
  std::vector<Digest> values;

  static auto fields(auto& self) { return std::tie(self.values); }
};

/// Every key's name, since a step cannot walk a table. There is one row.
struct KeyList {
  static constexpr tables::Spec spec{24, "key_list"};
  static constexpr std::uint8_t only = 1;
  std::uint8_t id = only;
  std::vector<KeyName> names;

  static auto fields(auto& self) { return std::tie(self.names); }
};

/// What becomes of a key's earlier versions when it gains one.
enum class Rotation : std::uint8_t {
  keep_all,       ///< Until an operator retires them.
  keep_previous,  ///< For a key exchange: messages under the last key may still be on their way.
};

struct Tables;

/// A warning, if a key of another usage has this value. Published test keys often do.
[[nodiscard]] std::optional<std::string> find_other_usage(const Tables& tables,
                                                          const WrappedKey& key);

/// Makes the key, or gives it a new current version, and returns its row for Device::learn. The
/// current version again changes nothing. It refuses another usage, an earlier version's value, and
/// a version too many. In a key exchange it also refuses a value of another usage; and always, as
/// `unavailable`, a key that was wrapped before the master key's last rotation.
[[nodiscard]] base::Result<Key> add_key_version(Tables& tables, KeyName name, const WrappedKey& key,
                                                Rotation rotation, tables::Step& step,
                                                std::string_view request = {});

/// Erases a version's material, and returns the row for Device::learn. It refuses the only version
/// in use, unless `even_the_last`. A version that is retired already changes nothing.
[[nodiscard]] base::Result<Key> retire_key_version(Tables& tables, KeyName name,
                                                   VersionNumber number, bool even_the_last,
                                                   tables::Step& step);

[[nodiscard]] std::span<const KeyName> key_names(const Tables& tables);

}  // namespace hsm
