#include "switch/reactor.hpp"

#include <netinet/tcp.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>

namespace switching {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
// Naming the executor avoids a type-erased one in every wait.
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<tcp, Executor>;
using SteadyTimer = asio::steady_timer::rebind_executor<Executor>::other;

struct Reactor::Context {
  asio::io_context io{1};
};

Reactor::Reactor() : context_(std::make_unique<Context>()) {}
Reactor::~Reactor() = default;

void Reactor::run() {
  // OpenSSL writes without MSG_NOSIGNAL.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  const auto guard = asio::make_work_guard(context_->io);
  context_->io.run();
}

void Reactor::post(std::function<void()> function) {
  asio::post(context_->io, std::move(function));
}
void Reactor::stop() { context_->io.stop(); }

struct Timer::State {
  State(asio::io_context& io, std::function<void()> callback)
      : timer(io), on_expiry(std::move(callback)) {}

  SteadyTimer timer;
  std::function<void()> on_expiry;
  bool set = false;
  bool gone = false;
};

Timer::Timer(Reactor& reactor, std::function<void()> on_expiry)
    : state_(std::make_shared<State>(reactor.context().io, std::move(on_expiry))) {}

Timer::~Timer() { state_->gone = true; }

void Timer::set(std::chrono::steady_clock::time_point when) {
  if (std::exchange(state_->set, true)) return;
  state_->timer.expires_at(when);
  state_->timer.async_wait([state = state_](error_code) {
    state->set = false;
    if (!state->gone) state->on_expiry();
  });
}

struct Socket::State {
  explicit State(TcpSocket connected) : socket(std::move(connected)) {}

  TcpSocket socket;
  net::Address address;
  std::string peer;
  std::function<void()> on_ready;
  bool awaits_readable = false;
  bool awaits_writable = false;
  bool awaits_turn = false;
};

namespace {

tl::unexpected<base::Error> failure(std::string_view action, const error_code& error) {
  return base::fail(base::ErrorCode::io, "", std::string(action) + ": " + error.message());
}

template <class Handle>
void close_quietly(Handle& handle) {
  error_code ignored;
  handle.close(ignored);
}

/// A peer that has vanished is noticed after about two minutes of silence.
void tune(int descriptor) {
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(descriptor, level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_KEEPCNT, 6);
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

base::Result<Socket> adopt(TcpSocket socket) {
  error_code error;
  const tcp::endpoint remote = socket.remote_endpoint(error);
  if (!error) socket.non_blocking(true, error);
  if (error) return failure("a new connection failed", error);
  tune(socket.native_handle());
  auto state = std::make_shared<Socket::State>(std::move(socket));
  state->address = remote.address().is_v4() ? net::Address(remote.address().to_v4().to_bytes())
                                            : net::Address(remote.address().to_v6().to_bytes());
  state->peer = net::Endpoint{state->address.text(), remote.port()}.text();
  return Socket(std::move(state));
}

void await(const std::shared_ptr<Socket::State>& state, tcp::socket::wait_type what,
           bool Socket::State::* waiting) {
  if (std::exchange((*state).*waiting, true)) return;
  state->socket.async_wait(what, [state, waiting](error_code) {
    (*state).*waiting = false;
    if (state->socket.is_open()) state->on_ready();
  });
}

}  // namespace

int Socket::descriptor() const { return state_->socket.native_handle(); }
const net::Address& Socket::address() const { return state_->address; }
const std::string& Socket::peer() const { return state_->peer; }
void Socket::on_ready(std::function<void()> callback) { state_->on_ready = std::move(callback); }
void Socket::await_readable() { await(state_, tcp::socket::wait_read, &State::awaits_readable); }
void Socket::await_writable() { await(state_, tcp::socket::wait_write, &State::awaits_writable); }

void Socket::await_turn() {
  if (std::exchange(state_->awaits_turn, true)) return;
  asio::post(state_->socket.get_executor(), [state = state_] {
    state->awaits_turn = false;
    if (state->socket.is_open()) state->on_ready();
  });
}

void Socket::close() {
  if (state_) close_quietly(state_->socket);
}

struct Listener::State : std::enable_shared_from_this<State> {
  State(asio::io_context& io, OnSocket callback)
      : acceptor(io), pause(io), on_socket(std::move(callback)) {}

  void accept() {
    acceptor.async_accept([self = shared_from_this()](error_code error, TcpSocket socket) {
      if (!self->acceptor.is_open()) return;
      if (error) return self->retry(error);
      self->on_socket(adopt(std::move(socket)));
      self->accept();
    });
  }

  void retry(const error_code& error) {
    on_socket(failure("cannot accept a connection", error));
    pause.expires_after(std::chrono::milliseconds(100));
    pause.async_wait([self = shared_from_this()](error_code) {
      if (self->acceptor.is_open()) self->accept();
    });
  }

  asio::basic_socket_acceptor<tcp, Executor> acceptor;
  SteadyTimer pause;
  OnSocket on_socket;
  std::uint16_t port = 0;
};

base::Result<std::unique_ptr<Listener>> Listener::open(Reactor& reactor,
                                                       const net::Endpoint& endpoint,
                                                       OnSocket on_socket) {
  asio::io_context& io = reactor.context().io;
  const auto state = std::make_shared<State>(io, std::move(on_socket));
  try {
    const auto found = tcp::resolver(io).resolve(endpoint.host, std::to_string(endpoint.port),
                                                 tcp::resolver::numeric_service);
    const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
      return entry.endpoint().address().is_v4();
    });
    const tcp::endpoint local = (v4 != found.end() ? v4 : found.begin())->endpoint();
    state->acceptor.open(local.protocol());
    ::fcntl(state->acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    state->acceptor.set_option(asio::socket_base::reuse_address(true));
    state->acceptor.bind(local);
    state->acceptor.listen();
    state->port = state->acceptor.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    return failure("cannot listen on " + endpoint.text(), error.code());
  }
  // Nothing is accepted before the reactor runs.
  asio::post(io, [state] {
    if (state->acceptor.is_open()) state->accept();
  });
  return std::make_unique<Listener>(state);
}

Listener::~Listener() { close_quietly(state_->acceptor); }
std::uint16_t Listener::port() const { return state_->port; }

struct Dial::State : std::enable_shared_from_this<State> {
  State(asio::io_context& io, std::string target, OnSocket callback)
      : resolver(io),
        socket(io),
        limit(io),
        name(std::move(target)),
        on_socket(std::move(callback)) {}

  void connect(const tcp::resolver::results_type& addresses) {
    asio::async_connect(socket, addresses,
                        [self = shared_from_this()](error_code error, const tcp::endpoint& remote) {
                          // With nobody listening, TCP can connect a local port to itself.
                          if (!error && self->socket.local_endpoint(error) == remote) {
                            error = asio::error::connection_refused;
                          }
                          self->finish(error);
                        });
  }

  void finish(const error_code& error) {
    if (std::exchange(done, true)) return;
    limit.cancel();
    if (!error) return on_socket(adopt(std::move(socket)));
    close_quietly(socket);
    on_socket(failure("cannot connect to " + name, error));
  }

  asio::ip::basic_resolver<tcp, Executor> resolver;
  TcpSocket socket;
  SteadyTimer limit;
  std::string name;
  OnSocket on_socket;
  bool done = false;
};

Dial::Dial(Reactor& reactor, const net::Endpoint& endpoint, std::chrono::milliseconds limit,
           OnSocket on_socket)
    : state_(std::make_shared<State>(reactor.context().io, endpoint.text(), std::move(on_socket))) {
  state_->limit.expires_after(limit);
  state_->limit.async_wait([state = state_](error_code) { state->finish(asio::error::timed_out); });
  state_->resolver.async_resolve(
      endpoint.host, std::to_string(endpoint.port), tcp::resolver::numeric_service,
      [state = state_](error_code error, const tcp::resolver::results_type& addresses) {
        if (error || state->done) return state->finish(error);
        state->connect(addresses);
      });
}

Dial::~Dial() {
  state_->done = true;
  close_quietly(state_->socket);
}

}  // namespace switching
