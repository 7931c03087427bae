#include "onboarding/emv_qr.hpp"

#include "base/invariant.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace onboarding::emv_qr;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto fields = decode(text)) {
    base::invariant(encode(*fields).has_value(), "a code that was read can be written");
  }
  // Few inputs have a right CRC, so the fields are also given one.
  auto fields = split(text);
  if (!fields) return 0;
  fields->erase(0);
  fields->erase(63);
  if (const auto payload = encode(*fields)) {
    base::invariant(decode(*payload) == *fields, "a code reads back");
  }
  return 0;
}
