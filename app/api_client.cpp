#include "app/api_client.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>

namespace app {
namespace {

namespace json = boost::json;
using base::ErrorCode;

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
