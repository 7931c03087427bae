#pragma once

#include "admin-api/outcome.hpp"

namespace admin_api {

inline constexpr std::size_t max_json_depth = 16;

/// Reads a request's body: one JSON object, in which no object has a key twice. It takes a leading
/// byte order mark, and an empty body as {}.
[[nodiscard]] base::Result<Json, Fault> parse_body(std::string_view text);

/// The place of an object's member, such as "holds.days". A key that could be a card number or a
/// secret is written as "*".
[[nodiscard]] std::string member_place(std::string_view object_place, std::string_view key);

}  // namespace admin_api
