#include <bit>

#include "hsm/algorithms.hpp"

namespace hsm {
namespace {

constexpr std::uint64_t tdes_counter_bits = (1U << 21U) - 1;
constexpr std::string_view key_variant{"\xC0\xC0\xC0\xC0\0\0\0\0\xC0\xC0\xC0\xC0\0\0\0\0", 16};

Bytes tdes_initial_key(const Cipher& bdk, std::string_view ksn) {
  Bytes terminal{ksn.substr(0, 8)};
  terminal[7] &= 0xE0U;
  Bytes variant{bdk.clear_key()};
  variant ^= key_variant;
  return {bdk.encrypt(terminal).view(),
          HostCipher(Algorithm::tdes, variant.view()).encrypt(terminal).view()};
}

/// Half of the non-reversible key generation process.
Bytes next_half(const Bytes& key, Bytes serial) {
  Bytes half = HostCipher(Algorithm::tdes, key.view()).encrypt_single(serial ^= key.view(8));
  return half ^= key.view(8);
}

Bytes tdes_working_key(const Cipher& bdk, std::string_view ksn, WorkingKey job) {
  Bytes key = tdes_initial_key(bdk, ksn);
  Bytes serial{ksn.substr(2)};
  const std::uint64_t whole = serial.number(0, 8);
  for (std::uint64_t left = whole & tdes_counter_bits; left != 0;) {
    left -= std::bit_floor(left);
    serial.set_number(0, 8, whole - left);
    Bytes variant = key;
    variant ^= key_variant;
    key = Bytes{next_half(variant, serial).view(), next_half(key, serial).view()};
  }
  // Each job's variant inverts one byte in both halves.
  const std::size_t byte = job == WorkingKey::pin ? 7 : job == WorkingKey::request_mac ? 6 : 4;
  key[byte] ^= 0xFFU;
  key[8 + byte] ^= 0xFFU;
  return key;
}

enum class AesKeyUse : std::uint16_t {
  none = 0,
  pin = 0x1000,
  mac_generation = 0x2000,  ///< This and the next: as the terminal sees it.
  mac_verification = 0x2001,
  derivation = 0x8000,
  initial = 0x8001
};

void derive_aes(const Cipher& key, AesKeyUse purpose, std::size_t size, const Bytes& tail,
                Cipher::Use use) {
  Bytes data;
  for (std::uint8_t number = 1; data.size() < size; ++number) {
    Bytes head(8);
    head[0] = 1;
    head[1] = number;
    head.set_number(2, 2, static_cast<std::uint16_t>(purpose));
    head.set_number(4, 2, size / 8);  // 2, 3 and 4 name AES-128, AES-192 and AES-256.
    head.set_number(6, 2, size * 8);
    data.append(head.view());
    data.append(tail.view());
  }
  key.derive(data, size, use);
}

/// One derivation for each bit of `left`, the part of the counter that is still to be walked.
void walk_aes_counter(const Cipher& key, std::string_view ksn, std::uint64_t left,
                      AesKeyUse purpose, std::size_t size, Cipher::Use use) {
  Bytes tail{ksn.substr(4)};
  if (left == 0) return derive_aes(key, purpose, size, tail, use);
  left -= std::bit_floor(left);
  tail.set_number(4, 4, tail.number(4, 4) - left);
  derive_aes(key, AesKeyUse::derivation, key.key_size(), tail,
             [&](const Cipher& next) { walk_aes_counter(next, ksn, left, purpose, size, use); });
}

}  // namespace

bool suits_ksn(const Cipher& bdk, std::string_view ksn) {
  if (bdk.algorithm() == Algorithm::aes) return ksn.size() == 12;
  return ksn.size() == 10 && bdk.key_size() == 16;
}

void with_initial_key(const Cipher& bdk, std::string_view ksn, Cipher::Use use) {
  if (bdk.algorithm() == Algorithm::aes) {
    return derive_aes(bdk, AesKeyUse::initial, bdk.key_size(), {ksn.substr(0, 8)}, use);
  }
  use(HostCipher(Algorithm::tdes, tdes_initial_key(bdk, ksn).view()));
}

void with_dukpt_key(const Cipher& bdk, std::string_view ksn, WorkingKey job, std::size_t size,
                    Cipher::Use use) {
  if (bdk.algorithm() == Algorithm::tdes) {
    return use(HostCipher(Algorithm::tdes, tdes_working_key(bdk, ksn, job).view()));
  }
  const AesKeyUse purpose = job == WorkingKey::pin           ? AesKeyUse::pin
                            : job == WorkingKey::request_mac ? AesKeyUse::mac_generation
                                                             : AesKeyUse::mac_verification;
  with_initial_key(bdk, ksn, [&](const Cipher& initial) {
    walk_aes_counter(initial, ksn, Bytes{ksn}.number(8, 4), purpose, size, use);
  });
}

}  // namespace hsm
