#include "hsm/algorithms.hpp"

namespace hsm {
namespace {

/// Multiplies by x in the cipher's field.
Bytes doubled(Bytes block) {
  const unsigned polynomial = block.size() == 16 ? 0x87U : 0x1BU;
  unsigned carry = (block[0] >> 7U) * polynomial;
  for (std::size_t i = block.size(); i-- > 0;) {
    const unsigned byte = block[i];
    block[i] = static_cast<std::uint8_t>(byte << 1U ^ carry);
    carry = byte >> 7U;
  }
  return block;
}

}  // namespace

Bytes retail_mac(const Cipher& key, std::string_view data, bool mark_end) {
  Bytes chain(8);
  for (; data.size() >= (mark_end ? 8U : 9U); data.remove_prefix(8)) {
    chain = key.encrypt_single(chain ^= data);
  }
  chain ^= data;
  if (mark_end) chain[data.size()] ^= 0x80U;
  return key.encrypt(chain);
}

Bytes cmac(const Cipher& key, std::string_view data) {
  const std::size_t size = key.block_size();
  Bytes chain(size);
  Bytes subkey = doubled(key.encrypt(chain));
  for (; data.size() > size; data.remove_prefix(size)) chain = key.encrypt(chain ^= data);
  chain ^= data;
  if (data.size() < size) {
    chain[data.size()] ^= 0x80U;
    subkey = doubled(subkey);
  }
  return key.encrypt(chain ^= subkey.view());
}

bool suits(MacAlgorithm algorithm, const Cipher& key) {
  return algorithm == MacAlgorithm::cmac || key.algorithm() == Algorithm::tdes;
}

Bytes mac_of(const Cipher& key, MacAlgorithm algorithm, std::string_view data) {
  if (algorithm == MacAlgorithm::cmac) return cmac(key, data);
  return retail_mac(key, data, algorithm == MacAlgorithm::retail_padded);
}

std::string check_value_of(const Cipher& key) {
  const Bytes zeros(key.block_size());
  if (key.algorithm() == Algorithm::aes) return std::string(cmac(key, zeros.view()).view(0, 5));
  return std::string(key.encrypt(zeros).view(0, 3));
}

}  // namespace hsm
