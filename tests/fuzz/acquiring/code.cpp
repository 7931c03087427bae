#include "acquiring/payee.hpp"
#include "base/invariant.hpp"
#include "onboarding/emv_qr.hpp"

namespace {

void try_code(std::string_view payload) {
  const auto address = acquiring::read_code(payload);
  if (!address) return base::invariant(address.error().field == "payload", "it names the field");
  base::invariant(address->currency.has_value(), "a code names its currency");
  base::invariant(address->amount >= 0 && address->amount <= base::max_amount,
                  "its amount is in range");
  for (const auto& account : address->accounts)
    base::invariant(!account.scheme.empty(), "a scanned account is never taken for a typed one");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace emv_qr = onboarding::emv_qr;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try_code(text);
  // Few inputs have a right CRC, so the fields are also given one.
  auto fields = emv_qr::split(text).value_or(emv_qr::Fields{});
  fields.erase(0);
  fields.erase(63);
  if (const auto payload = emv_qr::encode(fields)) try_code(*payload);
  return 0;
}
