#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <functional>
#include <memory>

#include "net/address.hpp"

namespace admin_api::server {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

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

}  // namespace admin_api::server
