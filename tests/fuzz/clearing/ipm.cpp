#include "tests/fuzz/clearing/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  clearing::tests::check_reading(bytes, {.format = clearing::Format::ipm});
  return 0;
}
