#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace net {

[[nodiscard]] std::string to_base64(std::string_view bytes);
/// Takes spaces anywhere, and text without its padding.
[[nodiscard]] std::optional<std::string> from_base64(std::string text);

}  // namespace net
