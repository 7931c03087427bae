#pragma once

// OpenSSL's plain DES calls are deprecated, but much the shortest way to say this.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/des.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// The card's and the terminal's cryptography, on test keys: ISO format 0, Visa's PVV and its
// cryptogram version 10. It shares no code with the product, so an approval checks both.
namespace bench {

/// A block is a big-endian number.
class Tdes {
 public:
  Tdes(std::uint64_t left, std::uint64_t right) {
    for (const auto& [half, schedule] : {std::pair(left, &left_), {right, &right_}}) {
      DES_cblock bytes;
      put(half, bytes);
      DES_set_key_unchecked(&bytes, schedule);
    }
  }

  [[nodiscard]] std::uint64_t encrypt(std::uint64_t block) {
    DES_cblock bytes;
    put(block, bytes);
    DES_ecb3_encrypt(&bytes, &bytes, &left_, &right_, &left_, DES_ENCRYPT);
    return get(bytes);
  }

  /// ISO 9797-1 algorithm 3, of whole blocks in hex.
  [[nodiscard]] std::uint64_t mac(std::string_view hex) {
    std::uint64_t chain = 0;
    for (; hex.size() > 16; hex.remove_prefix(16)) {
      DES_cblock bytes;
      put(chain ^ block_of(hex), bytes);
      DES_ecb_encrypt(&bytes, &bytes, &left_, DES_ENCRYPT);
      chain = get(bytes);
    }
    return encrypt(chain ^ block_of(hex));
  }

  /// Of the first 16 hex digits, with zeros after fewer.
  static std::uint64_t block_of(std::string_view hex) {
    std::uint64_t block = 0;
    for (std::size_t i = 0; i < 16; ++i) {
      const char digit = i < hex.size() ? hex[i] : '0';
      block = block << 4U | static_cast<unsigned>(digit <= '9' ? digit - '0' : digit - 'A' + 10);
    }
    return block;
  }

 private:
  static void put(std::uint64_t block, DES_cblock& bytes) {
    for (unsigned i = 0; i < 8; ++i) bytes[i] = static_cast<unsigned char>(block >> (56 - 8 * i));
  }
  static std::uint64_t get(const DES_cblock& bytes) {
    std::uint64_t block = 0;
    for (const unsigned char byte : bytes) block = block << 8U | byte;
    return block;
  }

  DES_key_schedule left_{};
  DES_key_schedule right_{};
};

struct Cryptograms {
  std::uint64_t pin_block = 0;
  std::uint64_t arqc = 0;
  std::uint64_t arpc = 0;  ///< Of an approval.
};

/// Each card has a number of 16 digits, the sequence number 01, and its last four digits as its
/// PIN. bench/compare loads the same keys.
class Chips {
 public:
  [[nodiscard]] std::string pvv(const std::string& pan) {
    const std::uint64_t result =
        pvk_.encrypt(Tdes::block_of(pan.substr(4, 11) + "1" + pan.substr(12)));
    std::string digits;
    for (const unsigned least : {0U, 10U}) {
      for (int shift = 60; shift >= 0; shift -= 4) {
        const auto nibble = static_cast<unsigned>(result >> shift & 0xFU);
        if (nibble - least < 10) digits += static_cast<char>('0' + nibble - least);
      }
    }
    return digits.substr(0, 4);
  }

  /// `covered` is the hex of all that the cryptogram covers.
  [[nodiscard]] Cryptograms sign(const std::string& pan, std::string_view covered) {
    const std::uint64_t seed = Tdes::block_of(pan.substr(2) + "01");
    Tdes card(imk_.encrypt(seed), imk_.encrypt(~seed));
    const std::uint64_t arqc = card.mac(covered);
    return {zone_.encrypt(Tdes::block_of("04" + pan.substr(12) + "FFFFFFFFFF") ^
                          Tdes::block_of("0000" + pan.substr(3, 12))),
            arqc, card.encrypt(arqc ^ Tdes::block_of("3030"))};
  }

 private:
  Tdes zone_{0x0123456789ABCDEF, 0xFEDCBA9876543210};
  Tdes pvk_{0xFEDCBA9876543210, 0x0123456789ABCDEF};
  Tdes imk_{0x89ABCDEF01234567, 0x76543210FEDCBA98};
};

}  // namespace bench
