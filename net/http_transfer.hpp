#pragma once

#include <curl/curl.h>

#include <memory>

#include "net/http_client.hpp"

// Inside net/: what HttpClient and HttpPool share of libcurl.
namespace net {

/// Fails if libcurl or the TLS files cannot be used.
[[nodiscard]] base::Result<> start_libcurl(const TlsSettings& tls);

/// One request, and all that libcurl points to while it runs.
class Transfer {
 public:
  /// Sets the handle's options. All three must outlive the transfer, which resets the handle and
  /// keeps its connections.
  [[nodiscard]] static base::Result<std::unique_ptr<Transfer>> prepare(
      CURL* handle, const HttpClientSettings& settings, const HttpRequest& request);

  virtual ~Transfer() = default;

  /// The host and the port.
  [[nodiscard]] virtual const std::string& origin() const = 0;
  /// Call it once, with what libcurl said at the end.
  [[nodiscard]] virtual base::Result<HttpReply> finish(CURLcode outcome) = 0;
};

}  // namespace net
