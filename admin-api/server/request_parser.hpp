#pragma once

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>

#include "admin-api/server/responses.hpp"
#include "admin-api/upload.hpp"
#include "base/text.hpp"

// Beast only parses. Its stream algorithms would be compiled once for TCP and again for TLS.
namespace admin_api::server {

namespace http = boost::beast::http;
using boost::system::error_code;

/// Reads one request. It pauses after the head, and keeps no body until `allow_body`.
class RequestParser final : public http::basic_parser<true> {
 public:
  explicit RequestParser(std::size_t max_head_bytes) : max_head_bytes_(max_head_bytes) {
    // Beast's limit starts again with each piece of a head, so `feed` counts instead.
    header_limit(UINT32_MAX);
    body_limit(UINT64_MAX);
  }

  /// Returns how many bytes it used, or the refusal.
  base::Result<std::size_t, Response> feed(std::string_view input) {
    const bool in_head = !is_header_done();
    if (in_head) input = input.substr(0, max_head_bytes_ - head_bytes_);
    // Beast asserts if it is shown only part of the shortest ending. More must follow in any case.
    if (!in_head && chunked() && input.size() < last_chunk.size()) return 0;
    error_code error;
    const std::size_t used = put(boost::asio::buffer(input), error);
    if (in_head) head_bytes_ += used;
    if (error == http::error::need_more) {
      // A chunk's size line and the trailers are held to the same limit as a head.
      const std::size_t held = input.size() - used + (in_head ? head_bytes_ : 0);
      if (held < max_head_bytes_) return used;
      return tl::unexpected(too_large(431, "headers", max_head_bytes_));
    }
    if (error == http::error::body_limit) {
      return tl::unexpected(too_large(413, "body", max_body_bytes_));
    }
    if (error) return tl::unexpected(malformed("", "this is not HTTP/1.1: " + error.message()));
    return used;
  }

  /// Checks what Beast leaves to its user, and decodes the target.
  base::Result<void, Response> finish_head() {
    const auto count = [&](std::string_view name) {
      return std::ranges::count_if(request.headers, [&](auto& one) { return one.is_named(name); });
    };
    if (is_http_11 && count("Host") != 1) {
      return tl::unexpected(malformed("Host", "a request needs exactly one Host header"));
    }
    // Beast reads an unknown coding as "no body", and the body as the next request.
    if (const auto coding = request.headers.find("Transfer-Encoding")) {
      if (!is_http_11 || count("Transfer-Encoding") > 1 || base::to_lower(*coding) != "chunked") {
        return tl::unexpected(malformed("Transfer-Encoding", "only chunked is supported"));
      }
    }
    auto target = net::parse_target(request.target);
    if (!target) return tl::unexpected(malformed(target.error().field, target.error().message));
    request.path = std::move(target->segments);
    request.query = std::move(target->query);
    return {};
  }

  base::Result<void, Response> allow_body(std::size_t max_bytes, bool is_streamed) {
    const std::uint64_t announced = content_length().value_or(0);
    if (announced > max_bytes) return tl::unexpected(too_large(413, "body", max_bytes));
    max_body_bytes_ = max_bytes;
    // Its pages cost nothing until the bytes arrive.
    if (!is_streamed) request.body.reserve(announced);
    return {};
  }

  [[nodiscard]] bool expects_continue() const {
    return is_http_11 &&
           base::to_lower(request.headers.find("Expect").value_or("")) == "100-continue";
  }

  Request request;
  bool is_http_11 = true;
  bool wants_head_only = false;
  std::shared_ptr<Upload> upload;  ///< If set, it gets the body.
  std::size_t body_bytes = 0;

 private:
  using Text = boost::beast::string_view;

  void on_request_impl(http::verb verb, Text method, Text target, int version,
                       error_code&) override {
    wants_head_only = verb == http::verb::head;
    is_http_11 = version >= 11;
    request.method = wants_head_only ? "GET" : std::string(method);
    request.target = target;
  }

  void on_field_impl(http::field, Text name, Text value, error_code&) override {
    // A trailer must not pass for a header, since admission never saw it.
    if (!is_header_done()) request.headers.push_back({name, value});
  }

  std::size_t on_body_impl(Text bytes, error_code&) override {
    if (upload) {
      upload->put(bytes);
    } else {
      request.body += std::string_view(bytes);
    }
    body_bytes += bytes.size();
    return bytes.size();
  }

  void on_chunk_header_impl(std::uint64_t size, Text, error_code& error) override {
    if (size > max_body_bytes_ - body_bytes) error = http::error::body_limit;
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }

  void on_response_impl(int, Text, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  std::size_t max_head_bytes_;
  std::size_t head_bytes_ = 0;
  std::size_t max_body_bytes_ = 0;
};

}  // namespace admin_api::server
