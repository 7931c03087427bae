#include <thread>

#include "admin-api/server/session.hpp"
#include "base/invariant.hpp"

// All of the API that needs Beast or Asio is in this folder, which is compiled as one unit.
namespace admin_api::server {

namespace {

constexpr std::chrono::milliseconds accept_pause{100};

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

}  // namespace admin_api::server

namespace admin_api {

base::Result<std::unique_ptr<HttpServer>> HttpServer::start(const HttpServerSettings& settings,
                                                            HttpHandlers handlers) {
  if (!settings.tls && !settings.listen.is_loopback()) {
    return base::fail(base::ErrorCode::invalid_value, settings.listen.text(),
                      "plain HTTP is allowed only on a loopback address; listen on 127.0.0.1, or "
                      "set a TLS certificate and private key");
  }
  auto tls = settings.tls ? net::make_server_context(*settings.tls) : net::TlsContext();
  if (!tls) return base::fail(tls);
  auto started =
      std::make_unique<server::Server>(settings.limits, std::move(handlers), std::move(*tls));
  if (const auto listening = started->listen(settings.listen); !listening)
    return base::fail(listening);
  return started;
}

}  // namespace admin_api
