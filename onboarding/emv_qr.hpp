#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.hpp"

// The text of an EMVCo merchant-presented QR code: fields of a tag, a length in characters and a
// value. Its CRC catches only accidents, so nothing in a code says who is really paid.
namespace onboarding::emv_qr {

inline constexpr std::size_t max_characters = 512;

/// By tag, from 0 to 99. The value of a template is its own fields, joined.
using Fields = std::map<int, std::string>;

/// These two are for a template. An error names the tag.
[[nodiscard]] base::Result<std::string> join(const Fields& fields);
[[nodiscard]] base::Result<Fields> split(std::string_view text);

/// Adds the format's version and the CRC, tags 0 and 63, which `decode` checks and leaves out.
[[nodiscard]] base::Result<std::string> encode(Fields fields);
[[nodiscard]] base::Result<Fields> decode(std::string_view payload);

}  // namespace onboarding::emv_qr
