#include "tests/fuzz/clearing/properties.hpp"

// A mapping, a form feed, and then a file of any format.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::size_t end = bytes.find('\f');
  if (end == std::string_view::npos) return 0;
  clearing::tests::check_reading(bytes.substr(end + 1),
                                 {.mapping = std::string(bytes.substr(0, end))});
  return 0;
}
