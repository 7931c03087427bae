// All that needs Beast or Asio is in this one file, because they are slow to compile. Beast only
// parses. Its stream algorithms would be compiled once for TCP and again for TLS.
#include "admin-api/http_server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/json/serialize.hpp>
#include <condition_variable>
#include <ctime>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "admin-api/upload.hpp"
#include "base/invariant.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace admin_api {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr std::size_t read_bytes = std::size_t{64} << 10U;
constexpr std::size_t reply_slice_bytes = std::size_t{256} << 10U;
constexpr std::chrono::milliseconds accept_pause{100};
constexpr std::chrono::milliseconds linger_while_stopping{250};
constexpr std::string_view last_chunk = "0\r\n\r\n";

// Responses as bytes.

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

std::string http_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", ::gmtime_r(&now, &parts));
  return text.data();
}

/// `framing` is the header line, if any, that says where the body ends.
std::string format_head(const Response& response, std::string_view framing, bool keep_alive) {
  constexpr std::array ours{"Date", "Content-Type", "Content-Length", "Transfer-Encoding",
                            "Connection"};
  const std::string_view reason = http::obsolete_reason(static_cast<http::status>(response.status));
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

// Bytes as a request.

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
    const std::size_t used = put(asio::buffer(input), error);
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

// The socket.

/// A TCP connection, with or without TLS. One read and one write may be pending at a time.
class Transport {
 public:
  using Done = std::function<void(const error_code&)>;
  using Moved = std::function<void(const error_code&, std::size_t bytes)>;

  Transport(tcp::socket socket, asio::ssl::context* context) : socket_(std::move(socket)) {
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
    socket_.set_option(tcp::socket::keep_alive(true), ignored);
    if (context != nullptr) tls_ = std::make_unique<TlsStream>(socket_, *context);
  }

  [[nodiscard]] net::Address peer() const {
    error_code ignored;
    const asio::ip::address address = socket_.remote_endpoint(ignored).address();
    return address.is_v4() ? net::Address(address.to_v4().to_bytes())
                           : net::Address(address.to_v6().to_bytes());
  }

  void handshake(Done done) {
    if (!tls_) return done({});
    tls_->async_handshake(TlsStream::server, std::move(done));
  }

  /// After `end_output`, the bytes are good only for discarding.
  void read(asio::mutable_buffer into, Moved done) {
    if (tls_ && !ended_) return tls_->async_read_some(into, std::move(done));
    socket_.async_read_some(into, std::move(done));
  }

  void write(asio::const_buffer bytes, Moved done) {
    if (tls_) return tls_->async_write_some(bytes, std::move(done));
    socket_.async_write_some(bytes, std::move(done));
  }

  void end_output(Done done) {
    ended_ = true;
    Done half_close = [this, done = std::move(done)](error_code error) {
      socket_.shutdown(tcp::socket::shutdown_send, error);
      done(error);
    };
    if (!tls_) return half_close({});
    // Sends close_notify without waiting for the client's, which may be behind a long body.
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
    tls_->async_shutdown(std::move(half_close));
  }

  void close() {
    error_code ignored;
    socket_.close(ignored);
  }

 private:
  using TlsStream = asio::ssl::stream<tcp::socket&>;

  tcp::socket socket_;
  std::unique_ptr<TlsStream> tls_;
  bool ended_ = false;
};

// Between other threads and the server's.

/// The way onto the server's thread for replies, which may outlive the server.
class Mailbox {
 public:
  explicit Mailbox(asio::io_context& io) : io_(&io) {}

  /// False once the server has stopped. Otherwise the work is sure to run.
  bool post(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    if (io_ != nullptr) asio::post(*io_, std::move(work));
    return io_ != nullptr;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    io_ = nullptr;
  }

 private:
  std::mutex mutex_;
  asio::io_context* io_;
};

/// Carries a streamed body from its producer to its session.
class Pipe {
 public:
  enum class State { open, finished, broken };
  struct Piece {
    std::string bytes;
    State state;
  };

  /// `wake` tells the session that there is something new to take.
  Pipe(StreamSettings settings, std::string first_bytes, std::function<void()> wake)
      : settings_(settings), wake_(std::move(wake)), backlog_(std::move(first_bytes)) {}

  Written put(std::string_view bytes, bool wait) {
    std::unique_lock lock(mutex_);
    const auto settled = [&] {
      return state_ != State::open || backlog_.empty() ||
             backlog_.size() + bytes.size() <= settings_.max_backlog_bytes;
    };
    if (wait) room_.wait(lock, settled);
    if (!settled()) return Written::full;
    if (state_ != State::open) return Written::closed;
    if (backlog_.empty() && !bytes.empty()) wake_();
    backlog_ += bytes;
    return Written::yes;
  }

  Piece take() {
    const std::lock_guard lock(mutex_);
    room_.notify_all();
    return {std::exchange(backlog_, {}), state_};
  }

  /// The first end counts.
  void end(State state) {
    const std::lock_guard lock(mutex_);
    if (state_ != State::open) return;
    state_ = state;
    room_.notify_all();
    wake_();
  }

  [[nodiscard]] bool is_open() const {
    const std::lock_guard lock(mutex_);
    return state_ == State::open;
  }
  [[nodiscard]] bool is_endless() const { return settings_.endless; }

 private:
  const StreamSettings settings_;
  const std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::condition_variable room_;
  std::string backlog_;
  State state_ = State::open;
};

class PipeWriter final : public ResponseStream {
 public:
  explicit PipeWriter(std::shared_ptr<Pipe> pipe) : pipe_(std::move(pipe)) {}
  ~PipeWriter() override { pipe_->end(Pipe::State::broken); }

  Written write(std::string_view bytes) override { return pipe_->put(bytes, false); }
  bool write_blocking(std::string_view bytes) override {
    return pipe_->put(bytes, true) == Written::yes;
  }
  [[nodiscard]] bool is_open() const override { return pipe_->is_open(); }
  void finish() override { pipe_->end(Pipe::State::finished); }

 private:
  std::shared_ptr<Pipe> pipe_;
};

// One connection.

class Session;

/// What sessions share. All but the mailbox belongs to the server's thread.
struct Site {
  HttpLimits limits;
  HttpHandlers handlers;
  std::shared_ptr<Mailbox> mailbox;
  std::unordered_set<std::shared_ptr<Session>> sessions;
  std::function<void()> on_session_closed;
  bool stopping = false;
};

/// Takes one request at a time. A read stays pending meanwhile, to notice a client that leaves.
class Session : public std::enable_shared_from_this<Session> {
 public:
  /// A `surplus` session is over the limit of connections, and only says so.
  Session(Site& site, tcp::socket socket, asio::ssl::context* tls, bool surplus)
      : site_(site),
        timer_(socket.get_executor()),
        transport_(std::move(socket), tls),
        peer_(transport_.peer()),
        surplus_(surplus) {}

  void start() {
    expire_in(site_.limits.head_time);
    transport_.handshake([self = shared_from_this()](const error_code& error) {
      if (error) return self->close();
      self->read();
    });
  }

  /// Whether it has no admitted request, so that closing it loses no work.
  [[nodiscard]] bool is_expendable() const { return !admitted_; }
  [[nodiscard]] Clock::time_point waiting_since() const { return waiting_since_; }

  /// With a pipe, the response is only the head of a stream.
  void answer(Response response, std::shared_ptr<Pipe> pipe) {
    pipe_ = std::move(pipe);
    if (phase_ != Phase::handling && !is_uploading()) return drop_pipe();
    break_upload();
    if (!can_be_sent(response)) {
      base::log::error("admin API: a response had an invalid status or header");
      drop_pipe();
      response = internal_error();
    }
    send(std::move(response));
  }

  void stream_has_news() {
    if (pipe_) write();
  }

  void wind_down() {
    if (phase_ == Phase::idle) return close();
    if (phase_ == Phase::lingering) expire_in(linger_while_stopping);
    if (pipe_ && pipe_->is_endless()) pipe_->end(Pipe::State::finished);
  }

  void close() {
    if (std::exchange(phase_, Phase::closed) == Phase::closed) return;
    const auto self = shared_from_this();
    drop_pipe();
    break_upload();
    timer_.cancel();
    transport_.close();
    site_.sessions.erase(self);
    site_.on_session_closed();
  }

 private:
  enum class Phase { idle, head, body, handling, replying, lingering, closed };

  [[nodiscard]] bool is_receiving() const { return phase_ == Phase::head || phase_ == Phase::body; }
  [[nodiscard]] bool is_uploading() const { return phase_ == Phase::body && parser_->upload; }
  [[nodiscard]] std::string_view unparsed() const {
    return std::string_view(input_).substr(parsed_);
  }

  void expire_in(Clock::duration time) { expire_at(Clock::now() + time); }

  void expire_at(Clock::time_point deadline) {
    timer_.expires_at(deadline);
    timer_.async_wait([self = shared_from_this()](const error_code& error) {
      // A wait that had already ended when the deadline moved is not cancelled.
      if (error || self->timer_.expiry() > Clock::now()) return;
      if (!self->is_receiving()) return self->close();
      self->refuse(error_response(408, "TIMEOUT", "", "the request arrived too slowly"));
    });
  }

  void never_expire() { timer_.expires_at(Clock::time_point::max()); }

  void read() {
    if (reading_ || input_ended_ || phase_ == Phase::closed) return;
    if (!is_receiving() && unparsed().size() >= site_.limits.max_head_bytes) return;
    if (is_uploading() && parser_->upload->is_full()) return never_expire();
    reading_ = true;
    transport_.read(asio::buffer(chunk_), [self = shared_from_this(), began = phase_](
                                              const error_code& error, std::size_t size) {
      self->reading_ = false;
      if (self->phase_ == Phase::lingering) {
        // A TLS read from before the shutdown fails because of it, while the client still sends.
        return error && began == Phase::lingering ? self->close() : self->read();
      }
      self->input_ended_ = error.failed();
      self->input_.erase(0, std::exchange(self->parsed_, 0)).append(self->chunk_.data(), size);
      self->advance();
    });
  }

  void advance() {
    try {
      if (phase_ == Phase::idle) begin_request();
      while (is_receiving() && !unparsed().empty() && parse()) {
      }
    } catch (const std::exception& failure) {
      base::log::error("admin API: {}", failure.what());
      if (is_receiving()) refuse(internal_error());
    }
    // A client may close its sending side and still wait for its answer.
    if (input_ended_ && (phase_ == Phase::idle || is_receiving())) return close();
    if (input_ended_) stream_has_news();
    read();
  }

  void begin_request() {
    // Some clients send an empty line after a body (RFC 9112, section 2.2).
    parsed_ = std::min(input_.find_first_not_of("\r\n", parsed_), input_.size());
    if (unparsed().empty()) return;
    if (parser_) expire_in(site_.limits.head_time);  // The first head's time is already running.
    parser_ = std::make_unique<RequestParser>(site_.limits.max_head_bytes);
    phase_ = Phase::head;
  }

  /// False when it can get no further with the input so far.
  bool parse() {
    const std::size_t body_before = parser_->body_bytes;
    auto used = parser_->feed(unparsed());
    if (!used) {
      refuse(std::move(used.error()));
      return false;
    }
    parsed_ += *used;
    if (phase_ == Phase::body) credit_body(parser_->body_bytes - body_before);
    if (phase_ == Phase::head && parser_->is_header_done()) {
      if (auto admitted = admit(); !admitted) refuse(std::move(admitted.error()));
    }
    if (phase_ == Phase::body && parser_->is_done()) end_body();
    return *used > 0;
  }

  base::Result<void, Response> admit() {
    if (surplus_) {
      return tl::unexpected(busy(fmt::format("the server is at its limit of {} connections",
                                             site_.limits.max_connections)));
    }
    if (auto head = parser_->finish_head(); !head) return head;
    parser_->request.peer = peer_;
    const auto& screen = site_.handlers.admit;
    const Admission limit = screen ? screen(parser_->request) : Admission(default_max_body_bytes);
    if (!limit) return base::fail(limit);
    const auto& streams = site_.handlers.streams_body;
    const bool is_streamed = streams && streams(parser_->request);
    if (auto allowed = parser_->allow_body(*limit, is_streamed); !allowed) return allowed;

    admitted_ = true;
    phase_ = Phase::body;
    expire_in(site_.limits.body_grace);
    if (!parser_->is_done() && parser_->expects_continue()) {
      output_.emplace_back("HTTP/1.1 100 Continue\r\n\r\n");
      write();
    }
    if (is_streamed) begin_upload();
    return {};
  }

  void begin_upload() {
    parser_->upload = std::make_shared<Upload>([mailbox = site_.mailbox, weak = weak_from_this()] {
      mailbox->post([weak] {
        if (const auto session = weak.lock()) session->resume_upload();
      });
    });
    parser_->request.upload = parser_->upload;
    dispatch();
  }

  /// The time for which the route kept the client waiting is not held against it.
  void resume_upload() {
    if (!is_uploading()) return;
    expire_in(site_.limits.body_grace);
    read();
  }

  void break_upload() {
    if (parser_ && parser_->upload) parser_->upload->end(Upload::State::broken);
  }

  void end_body() {
    phase_ = Phase::handling;
    never_expire();
    parser_->upload ? parser_->upload->end(Upload::State::whole) : dispatch();
  }

  /// Each byte buys time, but a fast start cannot be saved up for a long pause.
  void credit_body(std::size_t bytes) {
    const std::size_t rate = std::max<std::size_t>(site_.limits.min_body_bytes_per_second, 1);
    const std::chrono::microseconds bought(bytes * 1'000'000 / rate);
    if (bytes > 0) {
      expire_at(std::min(timer_.expiry() + bought, Clock::now() + site_.limits.body_grace));
    }
  }

  void dispatch();

  void refuse(Response response) {
    admitted_ = false;
    parser_->request = {};
    phase_ = Phase::handling;
    answer(std::move(response), nullptr);
  }

  void send(Response response) {
    phase_ = Phase::replying;
    keep_alive_ = admitted_ && parser_->is_done() && parser_->is_http_11 && parser_->keep_alive() &&
                  !site_.stopping;
    // For HTTP/1.0, which has no chunks, the end of the connection ends a stream.
    std::string framing = parser_->is_http_11 ? "Transfer-Encoding: chunked\r\n" : "";
    if (!pipe_) framing = fmt::format("Content-Length: {}\r\n", response.body.size());
    output_.push_back(format_head(response, framing, keep_alive_));
    if (parser_->wants_head_only || !has_content(response)) {
      drop_pipe();
    } else if (response.body.size() <= read_bytes) {
      output_.back() += response.body;
    } else {
      output_.push_back(std::move(response.body));
    }
    if (site_.stopping) wind_down();
    begin_slice();
    write();
  }

  void begin_slice() {
    slice_sent_ = 0;
    expire_in(site_.limits.reply_time);
  }

  void drop_pipe() {
    if (pipe_) std::exchange(pipe_, nullptr)->end(Pipe::State::broken);
  }

  void take_from_pipe() {
    auto [bytes, state] = pipe_->take();
    const bool chunked = parser_->is_http_11;
    if (chunked && !bytes.empty()) bytes = fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
    if (state == Pipe::State::finished) {
      if (chunked) bytes += last_chunk;
      drop_pipe();
    }
    if (!bytes.empty()) {
      output_.push_back(std::move(bytes));
      begin_slice();
    } else if (pipe_ && (state == Pipe::State::broken || input_ended_)) {
      close();
    } else {
      never_expire();
    }
  }

  void write() {
    if (writing_ || phase_ == Phase::closed) return;
    if (output_.empty() && pipe_) take_from_pipe();
    if (output_.empty()) {
      if (phase_ == Phase::replying && !pipe_) end_reply();
      return;
    }
    writing_ = true;
    transport_.write(asio::buffer(output_.front()) + sent_,
                     [self = shared_from_this()](const error_code& error, std::size_t size) {
                       self->writing_ = false;
                       error ? self->close() : self->wrote(size);
                     });
  }

  void wrote(std::size_t size) {
    sent_ += size;
    slice_sent_ += size;
    if (sent_ == output_.front().size()) {
      output_.pop_front();
      sent_ = 0;
    }
    if (phase_ == Phase::replying && slice_sent_ >= reply_slice_bytes) begin_slice();
    write();
  }

  void end_reply() {
    admitted_ = false;
    waiting_since_ = Clock::now();
    if (!keep_alive_ || site_.stopping) return linger();
    phase_ = Phase::idle;
    expire_in(site_.limits.idle_time);
    advance();
  }

  void linger() {
    phase_ = Phase::lingering;
    parsed_ = input_.size();
    expire_in(site_.stopping ? linger_while_stopping : site_.limits.linger_time);
    transport_.end_output([self = shared_from_this()](const error_code& error) {
      if (error || self->input_ended_) return self->close();
      self->read();
    });
  }

  Site& site_;
  asio::steady_timer timer_;
  Transport transport_;
  const net::Address peer_;
  const bool surplus_;
  Phase phase_ = Phase::idle;
  Clock::time_point waiting_since_ = Clock::now();
  bool admitted_ = false;
  bool keep_alive_ = false;

  std::array<char, read_bytes> chunk_{};
  std::string input_;
  std::size_t parsed_ = 0;
  std::unique_ptr<RequestParser> parser_;  ///< The current request's, or the last one's.
  bool reading_ = false;
  bool input_ended_ = false;

  std::deque<std::string> output_;
  std::size_t sent_ = 0;  ///< Of the first string.
  std::size_t slice_sent_ = 0;
  std::shared_ptr<Pipe> pipe_;
  bool writing_ = false;
};

/// Touches its session only on the server's thread, so that no other thread can destroy it.
class SessionChannel final : public Reply::Channel {
 public:
  SessionChannel(std::shared_ptr<Mailbox> mailbox, std::weak_ptr<Session> session)
      : mailbox_(std::move(mailbox)), session_(std::move(session)) {}
  ~SessionChannel() override {
    try {
      if (!answered_ && deliver(internal_error(), nullptr)) {
        base::log::error("admin API: a request was dropped without an answer");
      }
    } catch (...) {
      base::invariant(false, "there is memory for a short reply");
    }
  }

  void send(Response response) override { deliver(std::move(response), nullptr); }

  std::shared_ptr<ResponseStream> stream(Response head, StreamSettings settings) override {
    auto pipe = std::make_shared<Pipe>(settings, std::exchange(head.body, {}),
                                       [mailbox = mailbox_, weak = session_] {
                                         mailbox->post([weak] {
                                           if (const auto session = weak.lock())
                                             session->stream_has_news();
                                         });
                                       });
    if (!deliver(std::move(head), pipe)) pipe->end(Pipe::State::broken);
    return std::make_shared<PipeWriter>(std::move(pipe));
  }

 private:
  bool deliver(Response response, std::shared_ptr<Pipe> pipe) {
    if (answered_.exchange(true)) return false;
    return mailbox_->post(
        [weak = session_, response = std::move(response), pipe = std::move(pipe)]() mutable {
          if (const auto session = weak.lock()) return session->answer(std::move(response), pipe);
          if (pipe) pipe->end(Pipe::State::broken);
        });
  }

  std::shared_ptr<Mailbox> mailbox_;
  std::weak_ptr<Session> session_;
  std::atomic<bool> answered_ = false;
};

void Session::dispatch() {
  site_.handlers.handle(std::move(parser_->request),
                        Reply(std::make_shared<SessionChannel>(site_.mailbox, weak_from_this())));
}

// The listener.

class Server final : public HttpServer {
 public:
  Server(const HttpLimits& limits, HttpHandlers handlers, net::TlsContext tls)
      : site_{.limits = limits,
              .handlers = std::move(handlers),
              .mailbox = std::make_shared<Mailbox>(io_),
              .on_session_closed = [this] { finish_if_drained(); }} {
    if (tls) tls_ = std::make_unique<asio::ssl::context>(tls.release());
  }
  ~Server() override {
    try {
      stop();
    } catch (...) {
      base::invariant(false, "a server is not destroyed on its own thread");
    }
  }

  base::Result<> listen(const net::Endpoint& place) {
    error_code error;
    const tcp::endpoint endpoint = resolve(place, error);
    if (!error) acceptor_.open(endpoint.protocol(), error);
    if (!error) acceptor_.set_option(tcp::acceptor::reuse_address(true), error);
    if (!error) acceptor_.bind(endpoint, error);
    if (!error) acceptor_.listen(tcp::acceptor::max_listen_connections, error);
    if (!error) port_ = acceptor_.local_endpoint(error).port();
    if (error)
      return base::fail(base::ErrorCode::io, place.text(), "cannot listen: " + error.message());
    accept();
    thread_ = std::thread([this] { io_.run(); });
    return {};
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

  void stop() override {
    const std::lock_guard lock(stop_mutex_);
    if (!thread_.joinable()) return;
    site_.mailbox->post([this] { drain(); });
    thread_.join();
  }

 private:
  tcp::endpoint resolve(const net::Endpoint& place, error_code& error) {
    // Plain HTTP rests on this name being loopback, so no resolver has a say in it.
    if (base::to_lower(place.host) == "localhost")
      return {asio::ip::address_v4::loopback(), place.port};
    const auto found = tcp::resolver(io_).resolve(place.host, std::to_string(place.port),
                                                  tcp::resolver::numeric_service, error);
    return error ? tcp::endpoint() : found.begin()->endpoint();
  }

  void accept() {
    acceptor_.async_accept([this](const error_code& error, tcp::socket socket) {
      if (site_.stopping) return;
      if (error) return pause_accepting(error);
      accept_failing_ = false;
      open_session(std::move(socket));
      accept();
    });
  }

  /// Without a free descriptor, accept fails at once for as long as that lasts.
  void pause_accepting(const error_code& error) {
    if (!std::exchange(accept_failing_, true)) {
      base::log::warning("admin API: cannot accept connections for now: {}", error.message());
    }
    timer_.expires_after(accept_pause);
    timer_.async_wait([this](const error_code&) {
      if (!site_.stopping) accept();
    });
  }

  void open_session(tcp::socket socket) {
    const auto full = [&] { return site_.sessions.size() >= site_.limits.max_connections; };
    while (full() && close_longest_waiting()) {
    }
    const auto session = std::make_shared<Session>(site_, std::move(socket), tls_.get(), full());
    site_.sessions.insert(session);
    session->start();
  }

  bool close_longest_waiting() {
    Session* longest = nullptr;
    for (const auto& session : site_.sessions) {
      if (!session->is_expendable()) continue;
      if (!longest || session->waiting_since() < longest->waiting_since()) longest = session.get();
    }
    if (longest != nullptr) longest->close();
    return longest != nullptr;
  }

  void drain() {
    site_.stopping = true;
    error_code ignored;
    acceptor_.close(ignored);
    timer_.expires_after(site_.limits.drain_time);
    timer_.async_wait([this](const error_code&) { for_each_session(&Session::close); });
    for_each_session(&Session::wind_down);
    finish_if_drained();
  }

  void for_each_session(void (Session::*action)()) {
    const auto sessions = site_.sessions;  // The action may remove its session.
    for (const auto& session : sessions) (*session.*action)();
  }

  /// The thread ends once it has run what is already queued.
  void finish_if_drained() {
    if (!site_.stopping || !site_.sessions.empty()) return;
    site_.mailbox->close();
    timer_.cancel();
  }

  asio::io_context io_{1};
  std::unique_ptr<asio::ssl::context> tls_;
  tcp::acceptor acceptor_{io_};
  asio::steady_timer timer_{io_};  ///< For a pause in accepting, and then for the drain.
  Site site_;
  std::uint16_t port_ = 0;
  bool accept_failing_ = false;
  std::mutex stop_mutex_;
  std::thread thread_;
};

}  // namespace

Response error_response(int status, std::string_view code, std::string_view field,
                        std::string_view message) {
  const auto quoted = [](std::string_view text) {
    return boost::json::serialize(boost::json::string_view(base::printable(text)));
  };
  return {.status = status,
          .body = fmt::format(R"({{"errors":[{{"field":{},"message":{},"code":{}}}]}})",
                              quoted(field), quoted(message), quoted(code))};
}

base::Result<std::unique_ptr<HttpServer>> HttpServer::start(const HttpServerSettings& settings,
                                                            HttpHandlers handlers) {
  if (!settings.tls && !settings.listen.is_loopback()) {
    return base::fail(base::ErrorCode::invalid_value, settings.listen.text(),
                      "plain HTTP is allowed only on a loopback address; listen on 127.0.0.1, or "
                      "set a TLS certificate and private key");
  }
  auto tls = settings.tls ? net::make_server_context(*settings.tls) : net::TlsContext();
  if (!tls) return base::fail(tls);
  auto server = std::make_unique<Server>(settings.limits, std::move(handlers), std::move(*tls));
  if (const auto listening = server->listen(settings.listen); !listening)
    return base::fail(listening);
  return server;
}

}  // namespace admin_api
