#pragma once

#include <boost/json/object.hpp>
#include <functional>
#include <string>

#include "app/replies.hpp"
#include "base/result.hpp"
#include "net/http_client.hpp"

namespace app {

struct ApiSettings {
  std::string url;  ///< Such as "http://127.0.0.1:8080".
  std::string token;
  net::TlsSettings tls;
};

/// A request whose reply is lines of JSON. It has no time limit. The callbacks must not throw.
struct LinesRequest {
  std::string method = "POST";
  std::string path;
  std::string_view body;
  std::string content_type;
  /// Gets each whole line without its end, and returns false once it has had enough.
  std::function<bool(std::string_view line)> on_line;
  std::function<void(std::uint64_t body_bytes_sent)> on_upload;  ///< Optional.
  decltype(net::HttpRequest::read_body) read_body;               ///< In place of `body`.
};

/// Calls the running server's admin API, and blocks. One thread may use it at a time. A path has
/// its query, if any. A refusal becomes an error with the server's own words.
class ApiClient {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 20U;

  /// Fails if the TLS files cannot be used. It does not connect yet.
  [[nodiscard]] static base::Result<ApiClient> create(ApiSettings settings);

  [[nodiscard]] base::Result<boost::json::object> get(std::string_view path);
  [[nodiscard]] base::Result<boost::json::object> send(std::string_view method,
                                                       std::string_view path,
                                                       const boost::json::object& body,
                                                       std::string_view idempotency_key = {});
  /// Fails if the reply is cut short. A refusal after the first line is a line; see `error_in`.
  [[nodiscard]] base::Result<> stream(const LinesRequest& request);

  [[nodiscard]] const ApiSettings& settings() const { return settings_; }

 private:
  ApiClient(ApiSettings settings, net::HttpClient http)
      : settings_(std::move(settings)), http_(std::move(http)) {}

  [[nodiscard]] base::Result<std::string> exchange(std::string_view path, net::HttpRequest request);

  ApiSettings settings_;
  net::HttpClient http_;
};

}  // namespace app
