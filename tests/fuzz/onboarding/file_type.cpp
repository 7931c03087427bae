#include "onboarding/media/file_type.hpp"

#include "base/invariant.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const auto type = onboarding::identify_file(bytes);
  if (!type) {
    base::invariant(type.error().field == "file", "a refusal names the file");
    return 0;
  }
  base::invariant(onboarding::identify_file(std::string(bytes) + "\n\n") == *type,
                  "padding does not change a file's type");
  return 0;
}
