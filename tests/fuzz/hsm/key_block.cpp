#include "base/invariant.hpp"
#include "base/text.hpp"
#include "hsm/calculator.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace calculator = hsm::calculator;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // The seeds are under these.
  for (const auto& kek : {calculator::tdes("FEDCBA98765432100123456789ABCDEF"),
                          calculator::aes("2B7E151628AED2A6ABF7158809CF4F3C")}) {
    if (const auto key = calculator::tr31_unwrap(kek, text)) {
      const std::string hex = base::to_hex(key->bytes);
      base::invariant(
          hex == "89E88CF7931444F334BD7547FC3F380C" || hex == "89ABCDEF0123456776543210FEDCBA98",
          "only a seed's key comes out");
    }
    const calculator::ClearKey key{std::string(text.substr(0, 16 + size % 3 * 8)),
                                   hsm::Algorithm::aes};
    auto block = calculator::tr31_wrap(kek, key, "P0", 'B');
    if (!block) continue;
    base::invariant(calculator::tr31_unwrap(kek, *block).value().bytes == key.bytes,
                    "a key reads back");
    (*block)[size % block->size()] ^= 1;
    base::invariant(!calculator::tr31_unwrap(kek, *block), "a changed block is refused");
  }
  return 0;
}
