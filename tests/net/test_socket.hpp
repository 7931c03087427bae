#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/file.hpp"

namespace net {

/// A blocking TCP socket on 127.0.0.1, for playing a peer byte by byte. No call waits more than
/// 20 seconds. Throws if it cannot be set up.
class TestSocket {
 public:
  TestSocket() : TestSocket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {}

  /// Holds a free port, which refuses connections until `listen`.
  [[nodiscard]] static TestSocket bound() {
    TestSocket socket;
    const sockaddr_in address = loopback(0);
    check(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address));
    return socket;
  }

  void listen() const { check(::listen(get(), SOMAXCONN)); }
  [[nodiscard]] TestSocket accept() const {
    return TestSocket(::accept4(get(), nullptr, nullptr, SOCK_CLOEXEC));
  }
  void connect(std::uint16_t port) const {
    const sockaddr_in address = loopback(port);
    check(::connect(get(), reinterpret_cast<const sockaddr*>(&address), sizeof address));
  }

  [[nodiscard]] int get() const { return descriptor_.get(); }
  [[nodiscard]] std::uint16_t port() const {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    check(::getsockname(get(), reinterpret_cast<sockaddr*>(&address), &size));
    return ntohs(address.sin_port);
  }

  /// False if the peer did not take it all.
  bool send(std::string_view bytes) const {
    return std::cmp_equal(::send(get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
  }

  /// Returns all up to and including `end`, or all that came if `end` never did.
  std::string read_through(std::string_view end) {
    while (unread_.find(end) == std::string::npos) {
      if (!receive()) return std::exchange(unread_, {});
    }
    return read(unread_.find(end) + end.size());
  }

  std::string read(std::size_t size) {
    while (unread_.size() < size && receive()) {
    }
    std::string bytes = unread_.substr(0, size);
    unread_.erase(0, size);
    return bytes;
  }

  /// Reads until the peer closes. Throws if it does not.
  std::string read_to_end() {
    std::string bytes = read(std::string::npos);
    if (timed_out_) throw std::system_error(ETIMEDOUT, std::generic_category(), "still open");
    return bytes;
  }

 private:
  explicit TestSocket(int number) : descriptor_(number) {
    check(number);
    const timeval patience{.tv_sec = 20};
    check(::setsockopt(number, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience));
    check(::setsockopt(number, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience));
  }

  static void check(int result) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), "test socket");
  }

  static sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }

  bool receive() {
    std::array<char, 65536> chunk{};
    const ssize_t got = ::recv(get(), chunk.data(), chunk.size(), 0);
    timed_out_ = got < 0 && errno == EAGAIN;
    if (got > 0) unread_.append(chunk.data(), static_cast<std::size_t>(got));
    return got > 0;
  }

  base::Descriptor descriptor_;
  std::string unread_;
  bool timed_out_ = false;
};

}  // namespace net
