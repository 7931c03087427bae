#pragma once

#include <optional>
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

/// A key that only the device can use.
struct WrappedKey {
  KeyUsage usage{};
  Algorithm algorithm{};
  std::string check_value;  ///< Bytes: three for TDES, and five for AES.
  std::string bytes;

  static auto fields(auto& self) {
    return std::tie(self.usage, self.algorithm, self.check_value, self.bytes);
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

    static auto fields(auto& self) {
      return std::tie(self.number, self.key, self.created, self.retired);
    }
  };

  static constexpr tables::Spec spec{21, "keys"};
  KeyName id;
  KeyUsage usage{};
  std::vector<Version> versions;  ///< Oldest first.
  std::uint64_t revision = 0;     ///< Rises with each change.

  static auto fields(auto& self) { return std::tie(self.usage, self.versions, self.revision); }
};

/// What becomes of a key's earlier versions when it gains one.
enum class Rotation : std::uint8_t {
  keep_all,       ///< Until an operator retires them.
  keep_previous,  ///< For a key exchange: messages under the last key may still be on their way.
};

struct Tables;

/// Makes the key, or gives it a new current version, and returns its row for Device::learn. The
/// current version again changes nothing. It refuses another usage, an earlier version's value, and
/// a version too many.
[[nodiscard]] base::Result<Key> add_key_version(Tables& tables, KeyName name, const WrappedKey& key,
                                                Rotation rotation, tables::Step& step);

}  // namespace hsm
