#pragma once

#include <string_view>

#include "iso8583/dialect.hpp"
#include "iso8583/tlv.hpp"

namespace iso8583 {

struct EmvTag {
  Tag tag = 0;
  std::string_view name;
  Secrecy secrecy = Secrecy::clear;
};

/// What is known of a chip tag. One that is not known has no name, and is `private_use`.
[[nodiscard]] EmvTag emv_tag(Tag tag);

}  // namespace iso8583
