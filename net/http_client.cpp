#include "net/http_client.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/invariant.hpp"
#include "base/text.hpp"
#include "net/address.hpp"

namespace net {
namespace {

using base::ErrorCode;

constexpr std::size_t max_reply_head_bytes = std::size_t{256} << 10U;

using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

class StringList {
 public:
  void add(const std::string& line) {
    curl_slist* longer = curl_slist_append(list_.get(), line.c_str());
    base::invariant(longer != nullptr, "libcurl has memory for a header");
    if (!list_) list_.reset(longer);
  }
  [[nodiscard]] curl_slist* get() const { return list_.get(); }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list_{nullptr, curl_slist_free_all};
};

std::string url_part(const Url& url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url.get(), part, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

base::Result<Url> parse_url(const std::string& text) {
  Url url(curl_url(), curl_url_cleanup);
  const bool parsed = url && text.find('\0') == std::string::npos &&
                      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK;
  const std::string scheme = parsed ? url_part(url, CURLUPART_SCHEME) : "";
  if (scheme != "http" && scheme != "https") {
    return base::fail(ErrorCode::invalid_format, "url", "expected an http:// or https:// URL");
  }
  return url;
}

/// One request, and all that libcurl points to while it runs.
class Transfer {
 public:
  Transfer(CURL* handle, const HttpClientSettings& settings, const HttpRequest& request, Url url)
      : handle_(handle), settings_(settings), request_(request), url_(std::move(url)) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  /// Forgets the options, and keeps the connections.
  ~Transfer() { curl_easy_reset(handle_); }

  base::Result<HttpReply> run() {
    const std::string place = url_part(url_, CURLUPART_HOST) + ":" + url_part(url_, CURLUPART_PORT);
    set_destination();
    set_tls();
    set_message();
    set_limits();
    set_callbacks();
    if (outcome_ == CURLE_OK) outcome_ = curl_easy_perform(handle_);
    if (too_large_) return base::fail(ErrorCode::limit_exceeded, place, *too_large_);
    if (outcome_ != CURLE_OK && !had_enough_) {
      const char* cause = cause_[0] != '\0' ? cause_.data() : curl_easy_strerror(outcome_);
      return base::fail(ErrorCode::unavailable, place, base::printable(cause));
    }
    reply_.status = status();
    return std::move(reply_);
  }

 private:
  /// An option that libcurl refuses fails the request, since it may be a safeguard.
  template <class Value>
  void set(CURLoption option, Value value) {
    if (outcome_ == CURLE_OK) outcome_ = curl_easy_setopt(handle_, option, value);
  }

  void set_destination() {
    const std::string host = url_part(url_, CURLUPART_HOST);
    if (is_loopback_host(host.starts_with('[') ? host.substr(1, host.size() - 2) : host)) {
      set(CURLOPT_PROXY, "");
    }
    // libcurl verifies the URL's host, so the expected name goes there and the real host aside.
    const std::string& name = settings_.tls.server_name;
    if (!name.empty() && url_part(url_, CURLUPART_SCHEME) == "https") {
      const std::string shown =
          name.find(':') == std::string::npos ? name : fmt::format("[{}]", name);
      if (curl_url_set(url_.get(), CURLUPART_HOST, shown.c_str(), 0) != CURLUE_OK) {
        outcome_ = CURLE_URL_MALFORMAT;
      }
      connect_to_.add("::" + host + ":");
      set(CURLOPT_CONNECT_TO, connect_to_.get());
    }
    set(CURLOPT_CURLU, url_.get());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
  }

  void set_tls() {
    const TlsSettings& tls = settings_.tls;
    set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
    if (!tls.ca.empty()) {
      set(CURLOPT_CAINFO, tls.ca.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));  // Drops the system's authorities.
    }
    if (!tls.certificate.empty()) {
      set(CURLOPT_SSLCERT, tls.certificate.c_str());
      set(CURLOPT_SSLKEY, tls.private_key.c_str());
    }
  }

  void set_message() {
    const std::string& method = request_.method;
    if (method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (!request_.body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      // Given a null pointer, libcurl would send standard input.
      set(CURLOPT_POSTFIELDS, request_.body.empty() ? "" : std::data(request_.body));
    }
    set(CURLOPT_CUSTOMREQUEST, method.c_str());
    // To libcurl, "Name;" is an empty header, and "Name:" removes one of its own.
    for (const auto& [name, value] : request_.headers) {
      headers_.add(value.empty() ? name + ";" : fmt::format("{}: {}", name, value));
    }
    if (!request_.headers.find("Content-Type")) headers_.add("Content-Type:");
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "holdfast");
  }

  void set_limits() {
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(settings_.connect_timeout.count()));
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(request_.timeout.count()));
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(request_.stall_timeout.count()));
  }

  template <bool (Transfer::*Take)(std::string_view)>
  static std::size_t deliver(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    return (static_cast<Transfer*>(self)->*Take)({bytes, size}) ? size : CURL_WRITEFUNC_ERROR;
  }

  static int report(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t sent) {
    const auto& on_progress = static_cast<Transfer*>(self)->request_.on_progress;
    return !on_progress || on_progress(static_cast<std::uint64_t>(sent)) ? 0 : 1;
  }

  void set_callbacks() {
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_HEADERFUNCTION, &deliver<&Transfer::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &deliver<&Transfer::take_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &report);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  [[nodiscard]] int status() const {
    long code = 0;
    curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  bool fits(std::size_t size, std::size_t limit, std::string_view what) {
    if (size > limit) too_large_ = fmt::format("{} exceeds the limit of {} bytes", what, limit);
    return size <= limit;
  }

  bool take_header(std::string_view line) {
    head_bytes_ += line.size();
    const std::size_t colon = line.find(':');
    if (line.starts_with("HTTP/")) {
      reply_.headers.clear();  // They were an interim reply's, or a proxy's.
    } else if (colon != std::string_view::npos) {
      reply_.headers.push_back(
          {std::string(line.substr(0, colon)), std::string(base::trim(line.substr(colon + 1)))});
    }
    return fits(head_bytes_, max_reply_head_bytes, "the head of the reply");
  }

  bool take_body(std::string_view bytes) {
    if (request_.on_body && status() / 100 == 2) {
      had_enough_ = !request_.on_body(bytes);
      return !had_enough_;
    }
    if (!fits(reply_.body.size() + bytes.size(), settings_.max_reply_bytes, "the reply")) {
      return false;
    }
    reply_.body += bytes;
    return true;
  }

  CURL* handle_;
  const HttpClientSettings& settings_;
  const HttpRequest& request_;
  Url url_;
  StringList headers_;
  StringList connect_to_;
  CURLcode outcome_ = CURLE_OK;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  HttpReply reply_;
  std::size_t head_bytes_ = 0;
  std::optional<std::string> too_large_;
  bool had_enough_ = false;
};

}  // namespace

void HttpClient::FreeHandle::operator()(void* handle) const { curl_easy_cleanup(handle); }

base::Result<HttpClient> HttpClient::create(HttpClientSettings settings) {
  const TlsSettings& tls = settings.tls;
  if (!tls.ca.empty() || !tls.certificate.empty() || !tls.private_key.empty()) {
    // libcurl would find a bad file only at the first handshake, and explain it less well.
    if (const auto usable = make_client_context(tls, "localhost"); !usable) {
      return base::fail(usable);
    }
  }
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) return base::fail(ErrorCode::unavailable, "", "cannot start libcurl");
  return HttpClient(std::move(settings), handle);
}

base::Result<HttpReply> HttpClient::send(const HttpRequest& request) {
  if (!is_token(request.method)) {
    return base::fail(ErrorCode::invalid_format, "method", "this is not an HTTP method");
  }
  if (!std::ranges::all_of(request.headers, &Header::is_valid)) {
    return base::fail(ErrorCode::invalid_format, "headers",
                      "a header holds a line break or another character that HTTP forbids");
  }
  auto url = parse_url(request.url);
  if (!url) return base::fail(url);
  return Transfer(handle_.get(), settings_, request, std::move(*url)).run();
}

}  // namespace net
