#include "chain/evm/transaction.hpp"

#include "base/invariant.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  chain::EvmTransaction made =
      chain::read_transaction(bytes).value_or(chain::EvmTransaction{.data = std::string(bytes)});
  const auto again = chain::read_transaction(made.signed_bytes({chain::word_of(size)}));
  base::invariant(again && again->unsigned_bytes() == made.unsigned_bytes(),
                  "a transaction reads back");
  return 0;
}
