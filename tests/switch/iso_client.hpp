#pragma once

#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <csignal>
#include <memory>
#include <optional>

#include "iso8583/frame.hpp"
#include "net/tls.hpp"
#include "tests/net/test_socket.hpp"
#include "tests/switch/iso_fields.hpp"

namespace test {

/// A blocking ISO 8583 peer on 127.0.0.1. No call waits more than 20 seconds, and what cannot be
/// done throws. One thread may send while another receives, except in TLS.
class IsoClient {
 public:
  /// For a socket that is connected already.
  explicit IsoClient(net::TestSocket socket, std::string_view dialect = "iso87-ascii",
                     std::string_view framing = "binary2")
      : socket_(std::move(socket)),
        dialect_(iso8583::load_dialect(dialect).value()),
        framing_(iso8583::parse_framing(framing).value()) {
    const int on = 1;
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }

  explicit IsoClient(std::uint16_t port, std::string_view dialect = "iso87-ascii",
                     std::string_view framing = "binary2")
      : IsoClient(net::TestSocket(), dialect, framing) {
    socket_.connect(port);
  }

  /// False if the handshake fails. In TLS 1.3 a server's refusal shows only at the first read.
  bool start_tls(const net::TlsSettings& settings, bool as_server = false) {
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    const auto context = as_server ? net::make_server_context(settings)
                                   : net::make_client_context(settings, "127.0.0.1");
    tls_.reset(SSL_new(context.value().get()), SSL_free);
    SSL_set_fd(tls_.get(), socket_.get());
    return (as_server ? SSL_accept(tls_.get()) : SSL_connect(tls_.get())) == 1;
  }

  [[nodiscard]] std::string pack(const Fields& fields) const {
    return test::pack(dialect_, fields);
  }

  [[nodiscard]] std::string frame(std::string_view body) const {
    std::string bytes;
    const std::size_t start = begin_frame(framing_, bytes);
    bytes += body;
    if (!finish_frame(framing_, bytes, start)) throw std::runtime_error("the frame is too long");
    return bytes;
  }
  [[nodiscard]] std::string frame(const Fields& fields) const { return frame(pack(fields)); }

  /// False if the host did not take it all.
  bool send_bytes(std::string_view bytes) {
    if (!tls_) return socket_.send(bytes);
    std::size_t sent = 0;
    return SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &sent) == 1;
  }

  void send(const Fields& fields) {
    if (!send_bytes(frame(fields))) throw std::runtime_error("the host does not take the message");
  }

  /// Empty once the host has closed the connection.
  std::optional<Fields> next() {
    for (;;) {
      if (const auto frame = first_frame(framing_, unread_, iso8583::max_message_bytes)) {
        header_ = frame->header;
        Fields fields = unpack(dialect_, frame->body);
        unread_.erase(0, frame->size);
        return fields;
      }
      if (!read_more()) return std::nullopt;
    }
  }

  Fields receive() {
    auto fields = next();
    if (!fields) throw std::runtime_error("the host closed the connection");
    return *std::move(fields);
  }

  Fields ask(const Fields& request) {
    send(request);
    return receive();
  }

  /// Whether nothing arrives for this long.
  [[nodiscard]] bool stays_silent(std::chrono::milliseconds time) const {
    pollfd readable{.fd = socket_.get(), .events = POLLIN};
    return unread_.empty() && ::poll(&readable, 1, static_cast<int>(time.count())) == 0;
  }

  void half_close() const { ::shutdown(socket_.get(), SHUT_WR); }
  /// The frame header of the last message received.
  [[nodiscard]] const std::string& header() const { return header_; }
  /// Whether the connection ended with a reset.
  [[nodiscard]] bool was_reset() const { return was_reset_; }
  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  bool read_more() {
    std::array<char, 16'384> chunk{};
    errno = 0;
    const ssize_t got = tls_ ? SSL_read(tls_.get(), chunk.data(), chunk.size())
                             : ::recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (got < 0 && errno == EAGAIN) throw std::runtime_error("the host sends nothing");
    was_reset_ = got < 0 && errno == ECONNRESET;
    if (got > 0) unread_.append(chunk.data(), static_cast<std::size_t>(got));
    return got > 0;
  }

  net::TestSocket socket_;
  iso8583::Dialect dialect_;
  iso8583::Framing framing_;
  std::shared_ptr<SSL> tls_;
  std::string unread_;
  std::string header_;
  bool was_reset_ = false;
};

}  // namespace test
