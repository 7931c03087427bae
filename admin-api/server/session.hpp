#pragma once

#include <fmt/core.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <unordered_set>

#include "admin-api/server/pipe.hpp"
#include "admin-api/server/request_parser.hpp"
#include "admin-api/server/transport.hpp"
#include "base/log.hpp"

namespace admin_api::server {

using Clock = std::chrono::steady_clock;

inline constexpr std::size_t read_bytes = std::size_t{64} << 10U;
inline constexpr std::size_t reply_slice_bytes = std::size_t{256} << 10U;
inline constexpr std::chrono::milliseconds linger_while_stopping{250};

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

}  // namespace admin_api::server
