#pragma once

#include "hsm/cipher.hpp"
#include "hsm/session.hpp"

// Inside hsm/ only: keys on their way in or out. TR-31 versions B and D, and bare keys.
namespace hsm {

inline constexpr std::size_t max_key_block_chars = 9999;

struct KeyBlockHeader {
  base::InlineString<2> usage;
  Algorithm algorithm{};
  char mode = 'N';
  char exportability = 'E';
};

struct OpenedKeyBlock {
  KeyBlockHeader header;
  Bytes key;
};

/// Takes any text. Optional blocks are authenticated and otherwise ignored.
[[nodiscard]] base::Result<OpenedKeyBlock> open_key_block(const Cipher& kek, std::string_view text);
/// Version B under TDES, and D under AES. The key is padded to its algorithm's longest.
[[nodiscard]] std::string make_key_block(const Cipher& kek, const KeyBlockHeader& header,
                                         std::string_view key);

/// What a header allows, in our terms. It refuses a header that is not for `usage`.
[[nodiscard]] base::Result<KeyLimits> limits_of(const KeyBlockHeader& header, KeyUsage usage);
/// A header that allows no more than `key` may do.
[[nodiscard]] KeyBlockHeader header_for(const WrappedKey& key);

/// Refuses a KEK that is easier to break than the key that it would protect.
[[nodiscard]] base::Result<> check_strength(const Cipher& kek, Algorithm algorithm,
                                            std::size_t key_size);

/// In either form, under a KEK that is strong enough. A bare key uses only the header's algorithm.
[[nodiscard]] base::Result<std::string> encrypt_key(const Cipher& kek, KeyForm form,
                                                    const KeyBlockHeader& header, const Bytes& key);

}  // namespace hsm
