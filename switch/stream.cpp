#include "switch/stream.hpp"

#include <linux/sockios.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

namespace switching {
namespace {

/// A peer that sends tiny records gets no longer a turn than one that sends full ones.
constexpr int max_records_per_read = 16;

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace

void Stream::FreeTls::operator()(SSL* tls) const { SSL_free(tls); }

Stream::Stream(Socket socket, SSL_CTX* tls, bool dialled) : socket_(std::move(socket)) {
  if (tls == nullptr) return;
  tls_.reset(SSL_new(tls));
  if (!tls_ || SSL_set_fd(tls_.get(), socket_.descriptor()) != 1) {
    failure_ = "cannot set up TLS";
    return;
  }
  SSL_set_mode(tls_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                               SSL_MODE_RELEASE_BUFFERS);
  // Frames carry their own length, so an end without close_notify cannot shorten a message.
  SSL_set_options(tls_.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  if (!dialled) {
    SSL_set_accept_state(tls_.get());
    return;
  }
  SSL_set_connect_state(tls_.get());
  net::announce_server_name(tls_.get());
}

Stream::State Stream::tls_state(int result) {
  const int error = SSL_get_error(tls_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return State::wants_read;
  if (error == SSL_ERROR_WANT_WRITE) return State::wants_write;
  if (error == SSL_ERROR_ZERO_RETURN) return State::ended;
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  if (const long verdict = SSL_get_verify_result(tls_.get()); verdict != X509_V_OK) {
    reason = X509_verify_cert_error_string(verdict);
  }
  failure_ = reason != nullptr ? std::string("TLS: ") + reason : system_cause();
  ERR_clear_error();
  return State::failed;
}

Stream::Progress Stream::socket_progress(long result, State blocked) {
  if (result > 0) return {static_cast<std::size_t>(result), State::ready};
  if (result == 0) return {0, State::ended};
  if (errno == EAGAIN || errno == EINTR) return {0, blocked};
  failure_ = system_cause();
  return {0, State::failed};
}

Stream::State Stream::shake_hands() {
  if (!failure_.empty()) return State::failed;
  if (!tls_) return State::ready;
  const int result = SSL_do_handshake(tls_.get());
  const State state = result == 1 ? State::ready : tls_state(result);
  if (state != State::ended) return state;
  failure_ = "the peer closed during the TLS handshake";
  return State::failed;
}

Stream::Progress Stream::discard(std::span<char> buffer) {
  return socket_progress(::recv(socket_.descriptor(), buffer.data(), buffer.size(), 0),
                         State::wants_read);
}

Stream::Progress Stream::read(std::span<char> buffer) {
  if (!tls_) return discard(buffer);
  Progress progress;
  for (int record = 0; record < max_records_per_read && buffer.size() >= least_read_bytes;
       ++record) {
    std::size_t got = 0;
    const int result = SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &got);
    if (result != 1) return {progress.bytes, tls_state(result)};
    progress.bytes += got;
    buffer = buffer.subspan(got);
  }
  return progress;
}

Stream::Progress Stream::write(std::string_view bytes) {
  if (!tls_) {
    return socket_progress(::send(socket_.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
                           State::wants_write);
  }
  Progress progress;
  while (!bytes.empty()) {
    std::size_t sent = 0;
    const int result = SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &sent);
    if (result != 1) return {progress.bytes, tls_state(result)};
    progress.bytes += sent;
    bytes.remove_prefix(sent);
  }
  return progress;
}

void Stream::end_output() {
  if (tls_) {
    SSL_shutdown(tls_.get());
    ERR_clear_error();
  }
  ::shutdown(socket_.descriptor(), SHUT_WR);
}

bool Stream::is_delivered() const {
  int unacknowledged = 0;
  return ::ioctl(socket_.descriptor(), SIOCOUTQ, &unacknowledged) != 0 || unacknowledged == 0;
}

}  // namespace switching
