#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "net/tls.hpp"
#include "switch/reactor.hpp"

namespace switching {

/// Bytes over a socket, plain or in TLS. No call blocks, and each does a bounded amount of work.
/// OpenSSL works on the socket itself, so an idle connection has no buffer.
class Stream {
 public:
  /// A read must have room for one whole TLS record, or OpenSSL would keep the rest out of sight.
  static constexpr std::size_t least_read_bytes = 16'384;

  enum class State : std::uint8_t { ready, wants_read, wants_write, ended, failed };

  /// Bytes may have moved whatever the state.
  struct Progress {
    std::size_t bytes = 0;
    State state = State::ready;
  };

  /// Without `tls` it is plain TCP. `dialled` makes it the client.
  Stream(Socket socket, ssl_ctx_st* tls, bool dialled);

  [[nodiscard]] Socket& socket() { return socket_; }
  [[nodiscard]] const Socket& socket() const { return socket_; }

  /// Call it until it is `ready`.
  [[nodiscard]] State shake_hands();
  [[nodiscard]] Progress read(std::span<char> buffer);
  /// After it has had to wait, pass the unsent bytes again, perhaps with more behind them.
  [[nodiscard]] Progress write(std::string_view bytes);
  /// Reads without decrypting, for input that will not be used.
  [[nodiscard]] Progress discard(std::span<char> buffer);

  /// Tells the peer that nothing more will be written.
  void end_output();
  /// Whether the peer's TCP has acknowledged all that was written.
  [[nodiscard]] bool is_delivered() const;
  /// Why it `failed`.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  struct FreeTls {
    void operator()(ssl_st* tls) const;
  };

  Progress socket_progress(long result, State blocked);
  State tls_state(int result);

  Socket socket_;
  std::unique_ptr<ssl_st, FreeTls> tls_;
  std::string failure_;
};

}  // namespace switching
