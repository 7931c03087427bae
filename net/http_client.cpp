#include "net/http_client.hpp"

#include "net/http_transfer.hpp"

namespace net {

void HttpClient::FreeHandle::operator()(void* handle) const { curl_easy_cleanup(handle); }

base::Result<HttpClient> HttpClient::create(HttpClientSettings settings) {
  if (const auto started = start_libcurl(settings.tls); !started) return base::fail(started);
  CURL* const handle = curl_easy_init();
  if (handle == nullptr)
    return base::fail(base::ErrorCode::unavailable, "", "cannot start libcurl");
  return HttpClient(std::move(settings), handle);
}

base::Result<HttpReply> HttpClient::send(const HttpRequest& request) {
  const auto transfer = Transfer::prepare(handle_.get(), settings_, request);
  if (!transfer) return base::fail(transfer);
  return (*transfer)->finish(curl_easy_perform(handle_.get()));
}

}  // namespace net
