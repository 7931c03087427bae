#include "wallets/iban.hpp"

#include <cstdint>

#include "base/invariant.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  auto iban = wallets::parse_iban({reinterpret_cast<const char*>(data), size});
  if (!iban) return 0;
  base::invariant(wallets::parse_iban(*iban).value_or("") == *iban, "an IBAN reads as itself");
  (*iban)[3] = (*iban)[3] == '0' ? '1' : '0';
  base::invariant(!wallets::parse_iban(*iban), "a wrong digit is caught");
  return 0;
}
