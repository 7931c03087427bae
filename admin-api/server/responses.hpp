#pragma once

#include "admin-api/http_server.hpp"

// The server's own refusals, and any response as bytes.
namespace admin_api::server {

inline constexpr std::string_view last_chunk = "0\r\n\r\n";

[[nodiscard]] Response malformed(std::string_view field, std::string_view message);
[[nodiscard]] Response too_large(int status, std::string_view part, std::size_t limit);
[[nodiscard]] Response internal_error();
[[nodiscard]] Response busy(std::string_view message);

[[nodiscard]] bool can_be_sent(const Response& response);
[[nodiscard]] bool has_content(const Response& response);
/// `framing` is the header line, if any, that says where the body ends.
[[nodiscard]] std::string format_head(const Response& response, std::string_view framing,
                                      bool keep_alive);

}  // namespace admin_api::server
