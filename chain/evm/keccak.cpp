#include "chain/evm/keccak.hpp"

#include <cryptopp/keccak.h>

namespace chain {

Word keccak256(std::string_view bytes) {
  Word hash{};
  CryptoPP::Keccak_256().CalculateDigest(reinterpret_cast<CryptoPP::byte*>(hash.data()),
                                         reinterpret_cast<const CryptoPP::byte*>(bytes.data()),
                                         bytes.size());
  return hash;
}

}  // namespace chain
