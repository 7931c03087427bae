#include "app/api_client.hpp"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace app {
namespace {

namespace json = boost::json;
using base::ErrorCode;

ErrorCode code_named(std::string_view name) {
  constexpr std::pair<std::string_view, ErrorCode> codes[] = {
      {"REQUIRED", ErrorCode::required},
      {"INVALID_FORMAT", ErrorCode::invalid_format},
      {"LIMIT_EXCEEDED", ErrorCode::limit_exceeded},
      {"INSUFFICIENT_FUNDS", ErrorCode::insufficient_funds},
      {"NOT_FOUND", ErrorCode::not_found},
      {"CONFLICT", ErrorCode::conflict},
      {"UNAVAILABLE", ErrorCode::unavailable},
      {"INTERNAL", ErrorCode::io},
  };
  for (const auto& [known, code] : codes) {
    if (known == name) return code;
  }
  return ErrorCode::invalid_value;
}

base::Error refusal_in(const net::HttpReply& reply, const std::string& url) {
  const auto body = parse_object(reply.body);
  auto error = body ? error_in(*body) : std::nullopt;
  if (!error) {
    return {ErrorCode::unavailable, url,
            fmt::format("the answer has status {}, and is not Holdfast's", reply.status)};
  }
  if (reply.status == 401 || reply.status == 403) error->code = ErrorCode::forbidden;
  return *error;
}

base::Result<json::object> to_object(const std::string& body) {
  if (auto object = parse_object(body)) return *std::move(object);
  return base::fail(ErrorCode::unavailable, "", "the server's answer is not a JSON object");
}

/// Gathers pieces of a body into lines.
class LineSplitter {
 public:
  explicit LineSplitter(const LinesRequest& request) : request_(request) {}

  bool take(std::string_view bytes) {
    pending_ += bytes;
    std::string_view rest = pending_;
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      if (!request_.on_line(rest.substr(0, end))) {
        pending_.clear();
        return false;
      }
      rest.remove_prefix(end + 1);
    }
    pending_.erase(0, pending_.size() - rest.size());
    return pending_.size() <= ApiClient::max_line_bytes;
  }

  [[nodiscard]] bool is_within_a_line() const { return !pending_.empty(); }

 private:
  const LinesRequest& request_;
  std::string pending_;
};

}  // namespace

std::optional<json::object> parse_object(std::string_view text) {
  json::error_code malformed;
  json::value value = json::parse(text, malformed);
  if (malformed || !value.is_object()) return std::nullopt;
  return std::move(value.get_object());
}

std::string_view text_in(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  if (member == nullptr || !member->is_string()) return {};
  return member->get_string();
}

std::uint64_t count_in(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  json::error_code unfit;
  return member != nullptr ? member->to_number<std::uint64_t>(unfit) : 0;
}

std::optional<base::Error> error_in(const json::object& reply) {
  const json::value* errors = reply.if_contains("errors");
  if (errors == nullptr || !errors->is_array()) return std::nullopt;
  std::optional<base::Error> first;
  for (const json::value& item : errors->get_array()) {
    if (!item.is_object()) continue;
    const json::object& fault = item.get_object();
    const base::Error error{code_named(text_in(fault, "code")),
                            std::string(text_in(fault, "field")),
                            std::string(text_in(fault, "message"))};
    if (first) first->message += "; " + error.text();
    if (!first) first = error;
  }
  return first;
}

base::Result<ApiClient> ApiClient::create(ApiSettings settings) {
  auto http = net::HttpClient::create({.tls = settings.tls});
  if (!http) return base::fail(http);
  while (settings.url.ends_with('/')) settings.url.pop_back();
  return ApiClient(std::move(settings), *std::move(http));
}

base::Result<std::string> ApiClient::exchange(std::string_view path, net::HttpRequest request) {
  request.url = settings_.url + std::string(path);
  request.headers.push_back({"Authorization", "Bearer " + settings_.token});
  auto reply = http_.send(request);
  // These are libcurl's words when nothing accepts the connection.
  if (!reply && reply.error().message.starts_with("Failed to connect")) {
    return base::fail(
        ErrorCode::unavailable, "",
        fmt::format("no server is running at {}; start it with `holdfast serve`", settings_.url));
  }
  if (!reply) return base::fail(reply);
  if (reply->status / 100 != 2) return tl::unexpected(refusal_in(*reply, settings_.url));
  return std::move(reply->body);
}

base::Result<json::object> ApiClient::get(std::string_view path) {
  return exchange(path, {}).and_then(to_object);
}

base::Result<json::object> ApiClient::send(std::string_view method, std::string_view path,
                                           const json::object& body,
                                           std::string_view idempotency_key) {
  const std::string text = json::serialize(body);
  net::HttpRequest request{.method = std::string(method),
                           .headers = {{"Content-Type", "application/json"}},
                           .body = text};
  if (!idempotency_key.empty()) {
    request.headers.push_back({"Idempotency-Key", std::string(idempotency_key)});
  }
  return exchange(path, std::move(request)).and_then(to_object);
}

base::Result<> ApiClient::stream(const LinesRequest& request) {
  LineSplitter lines(request);
  net::HttpRequest http{.method = request.method, .body = request.body, .timeout = {}};
  if (!request.content_type.empty()) http.headers.push_back({"Content-Type", request.content_type});
  http.read_body = request.read_body;
  http.on_body = [&](std::string_view bytes) { return lines.take(bytes); };
  http.on_progress = [&](std::uint64_t sent) {
    if (request.on_upload) request.on_upload(sent);
    return true;
  };
  if (const auto sent = exchange(request.path, std::move(http)); !sent) return base::fail(sent);
  if (!lines.is_within_a_line()) return {};
  return base::fail(ErrorCode::unavailable, settings_.url, "the answer is not whole lines of JSON");
}

}  // namespace app
