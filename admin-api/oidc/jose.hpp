#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "admin-api/outcome.hpp"

// What tokens and key sets are both written in. Pure.
namespace admin_api::jose {

/// RFC 7515, section 2: no padding, and one spelling for any bytes.
[[nodiscard]] std::optional<std::string> from_base64url(std::string_view text);

/// Nothing unless it is a JSON object with no key twice.
[[nodiscard]] std::optional<JsonObject> parse_object(std::string_view text);

/// Empty if the member is absent or is not a string.
[[nodiscard]] std::string_view text_of(const JsonObject& object, std::string_view name);

/// Whether the value is this string, or a list with it.
[[nodiscard]] bool is_or_lists(const Json& value, std::string_view text);

}  // namespace admin_api::jose
