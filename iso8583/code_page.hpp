#pragma once

#include <array>
#include <cstdint>

#include "iso8583/format.hpp"

namespace iso8583 {

/// An EBCDIC code page. Each of the three has exactly the 256 characters of Latin-1.
struct CodePage {
  using Table = std::array<std::uint8_t, 256>;
  Table to_latin1;
  Table from_latin1;
};

/// Code page 037 for an encoding that names no other: digits and hex letters are the same in all.
[[nodiscard]] const CodePage& code_page(Encoding encoding);

}  // namespace iso8583
