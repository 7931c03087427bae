#include "base/invariant.hpp"
#include "risk/rule.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto window = risk::parse_window({reinterpret_cast<const char*>(data), size});
  if (!window) return 0;
  base::invariant((window->period == risk::Period::none) == (window->seconds != 0),
                  "a window is a period or a length");
  base::invariant(window->seconds <= risk::max_window.count(), "a window is within the limit");
  base::invariant(risk::parse_window(risk::format_window(*window)) == window,
                  "a window reads back");
  return 0;
}
