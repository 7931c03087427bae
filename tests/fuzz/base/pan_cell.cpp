#include <cstdint>

#include "base/csv_pan.hpp"
#include "base/invariant.hpp"
#include "base/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string cell(reinterpret_cast<const char*>(data), size);
  if (const auto pan = base::read_pan_cell(cell)) {
    std::erase_if(cell, [](char c) { return !base::is_digit(c); });
    base::invariant(pan->reveal() == cell && base::passes_luhn(cell),
                    "every digit is kept and checked");
  }
  return 0;
}
