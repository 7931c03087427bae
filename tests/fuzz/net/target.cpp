#include <cstdint>

#include "base/invariant.hpp"
#include "net/http_text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto target = net::parse_target({reinterpret_cast<const char*>(data), size});
  if (!target) return 0;
  std::string written = "/";
  for (const std::string& segment : target->segments) written += net::percent_encode(segment) + "/";
  written += "?";
  for (const auto& [name, value] : target->query) {
    written += net::percent_encode(name) + "=" + net::percent_encode(value) + "&";
  }
  const auto again = net::parse_target(written);
  base::invariant(again && again->segments == target->segments && again->query == target->query,
                  "a target reads back");
  return 0;
}
