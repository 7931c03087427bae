#include "admin-api/server/responses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/beast/http/status.hpp>
#include <boost/json/serialize.hpp>
#include <ctime>

#include "base/text.hpp"

namespace admin_api::server {

namespace {

std::string http_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", ::gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace

Response malformed(std::string_view field, std::string_view message) {
  return error_response(400, "INVALID_FORMAT", field, message);
}

Response too_large(int status, std::string_view part, std::size_t limit) {
  return error_response(status, "LIMIT_EXCEEDED", part,
                        fmt::format("the request exceeds the limit of {} bytes", limit));
}

Response internal_error() {
  return error_response(500, "INTERNAL", "", "the server failed to answer; see its log");
}

Response busy(std::string_view message) {
  Response response = error_response(503, "UNAVAILABLE", "", message);
  response.headers.push_back({"Retry-After", "1"});
  return response;
}

bool can_be_sent(const Response& response) {
  return response.status >= 200 && response.status <= 599 &&
         net::Header{"Content-Type", response.content_type}.is_valid() &&
         std::ranges::all_of(response.headers, &net::Header::is_valid);
}

bool has_content(const Response& response) {
  return response.status != 204 && response.status != 304;
}

std::string format_head(const Response& response, std::string_view framing, bool keep_alive) {
  constexpr std::array ours{"Date", "Content-Type", "Content-Length", "Transfer-Encoding",
                            "Connection"};
  const std::string_view reason =
      boost::beast::http::obsolete_reason(static_cast<boost::beast::http::status>(response.status));
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nDate: {}\r\n", response.status, reason, http_date());
  if (has_content(response)) {
    head += framing;
    if (!response.content_type.empty()) {
      head += fmt::format("Content-Type: {}\r\nX-Content-Type-Options: nosniff\r\n",
                          response.content_type);
    }
  }
  for (const net::Header& header : response.headers) {
    if (std::ranges::any_of(ours, [&](const char* name) { return header.is_named(name); }))
      continue;
    head += fmt::format("{}: {}\r\n", header.name, header.value);
  }
  return head + (keep_alive ? "\r\n" : "Connection: close\r\n\r\n");
}

}  // namespace admin_api::server

namespace admin_api {

Response error_response(int status, std::string_view code, std::string_view field,
                        std::string_view message) {
  const auto quoted = [](std::string_view text) {
    return boost::json::serialize(boost::json::string_view(base::printable(text)));
  };
  return {.status = status,
          .body = fmt::format(R"({{"errors":[{{"field":{},"message":{},"code":{}}}]}})",
                              quoted(field), quoted(message), quoted(code))};
}

}  // namespace admin_api
