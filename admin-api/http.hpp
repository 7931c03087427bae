#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "net/address.hpp"
#include "net/http_text.hpp"

// What a route sees of HTTP: plain values, and a way to answer.
namespace admin_api {

class Upload;

struct Request {
  std::string method;  ///< HEAD arrives as GET, and the server leaves the reply's body out.
  std::string target;  ///< The path and query as sent. It may hold a card number: never log it.
  std::vector<std::string> path;  ///< Decoded UTF-8: "/v1/cards/" is {"v1", "cards"}.
  net::Query query;               ///< Decoded UTF-8.
  net::Headers headers;
  std::string body;
  net::Address peer;
  std::shared_ptr<Upload> upload;  ///< In place of `body`, for a route that streams it.
};

/// The server writes Date, Content-Type, Content-Length, Transfer-Encoding and Connection, and
/// ignores those in `headers`. It sends 500 in place of a response with an invalid header.
struct Response {
  int status = 200;
  net::Headers headers;
  std::string content_type = "application/json";
  std::string body;
};

/// The body is {"errors":[{"field","message","code"}]}. A code is such as LIMIT_EXCEEDED.
[[nodiscard]] Response error_response(int status, std::string_view code, std::string_view field,
                                      std::string_view message);

enum class Written {
  yes,
  full,    ///< Nothing was taken: the client has not read the backlog yet.
  closed,  ///< Nothing will be taken again: the client or the server has gone, or it is finished.
};

struct StreamSettings {
  /// Bytes that may wait behind those being sent. An empty backlog takes a write of any size.
  std::size_t max_backlog_bytes = std::size_t{1} << 20U;
  /// For a watch, which has no end of its own: a stopping server ends it instead of waiting.
  bool endless = false;
};

/// The body of a chunked response. Any thread may use it, also after the server has gone.
/// Dropping it without `finish` cuts the connection, so the client knows that it is incomplete.
/// A client that closes its sending side counts as gone.
class ResponseStream {
 public:
  virtual ~ResponseStream() = default;

  /// Takes all of the bytes or none, and never waits.
  [[nodiscard]] virtual Written write(std::string_view bytes) = 0;
  /// Waits for room in the backlog, so never call it on the server's or the writer's thread. The
  /// server drops a client that stops reading, which ends the wait. False means `closed`.
  [[nodiscard]] virtual bool write_blocking(std::string_view bytes) = 0;
  [[nodiscard]] virtual bool is_open() const = 0;
  /// Ends the response after what was written.
  virtual void finish() = 0;
};

/// Answers one request, now or later, from any thread, also after the client or the server has
/// gone. Only the first answer of all its copies counts. If none answers, the client gets 500.
class Reply {
 public:
  class Channel {
   public:
    virtual ~Channel() = default;
    virtual void send(Response response) = 0;
    virtual std::shared_ptr<ResponseStream> stream(Response head, StreamSettings settings) = 0;
  };

  explicit Reply(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}

  void operator()(Response response) const { channel_->send(std::move(response)); }

  /// Sends `head` at once, with its body as the first bytes of the stream. Never null.
  [[nodiscard]] std::shared_ptr<ResponseStream> stream(Response head,
                                                       StreamSettings settings = {}) const {
    return channel_->stream(std::move(head), settings);
  }

 private:
  std::shared_ptr<Channel> channel_;
};

}  // namespace admin_api
