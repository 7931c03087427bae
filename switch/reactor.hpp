#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "base/result.hpp"
#include "net/address.hpp"

// The few things that links need of Asio, which is slow to compile. Everything here belongs to the
// thread in `Reactor::run`, unless it says otherwise. No callback runs after its object has gone.
namespace switching {

class Reactor {
 public:
  Reactor();
  ~Reactor();

  /// Runs callbacks until `stop`.
  void run();
  /// Any thread may call these two.
  void post(std::function<void()> function);
  void stop();

  struct Context;
  [[nodiscard]] Context& context() { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

class Timer {
 public:
  Timer(Reactor& reactor, std::function<void()> on_expiry);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  /// Does nothing if it is set already.
  void set(std::chrono::steady_clock::time_point when);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A connected TCP socket that never blocks, with TCP_NODELAY and keep-alive probes.
class Socket {
 public:
  struct State;
  explicit Socket(std::shared_ptr<State> state) : state_(std::move(state)) {}
  Socket(Socket&&) noexcept = default;
  Socket& operator=(Socket&&) = delete;
  ~Socket() { close(); }

  [[nodiscard]] int descriptor() const;
  [[nodiscard]] const net::Address& address() const;
  [[nodiscard]] const std::string& peer() const;  ///< The address and port.

  /// The callback runs once for each wait, after the other sockets have had their turn.
  void on_ready(std::function<void()> callback);
  /// Each does nothing if it is waiting already.
  void await_readable();
  void await_writable();
  void await_turn();  ///< Waits for nothing but the other sockets.
  void close();

 private:
  std::shared_ptr<State> state_;
};

using OnSocket = std::function<void(base::Result<Socket>)>;

class Listener {
 public:
  /// After a failure to accept, such as having no descriptor left, it pauses and tries again.
  [[nodiscard]] static base::Result<std::unique_ptr<Listener>> open(Reactor& reactor,
                                                                    const net::Endpoint& endpoint,
                                                                    OnSocket on_socket);
  struct State;
  explicit Listener(std::shared_ptr<State> state) : state_(std::move(state)) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  [[nodiscard]] std::uint16_t port() const;

 private:
  std::shared_ptr<State> state_;
};

/// One attempt to resolve a name and connect to any of its addresses. Destroy it to give up.
class Dial {
 public:
  Dial(Reactor& reactor, const net::Endpoint& endpoint, std::chrono::milliseconds limit,
       OnSocket on_socket);
  Dial(const Dial&) = delete;
  Dial& operator=(const Dial&) = delete;
  ~Dial();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace switching
