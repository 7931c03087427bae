#pragma once

#include <functional>
#include <map>
#include <memory>

#include "switch/exchange.hpp"

namespace switching {

/// One link's connections: it accepts or dials them, sweeps them and drains them. Once the reactor
/// runs, it is for the network thread.
class Link final : Connection::Owner {
 public:
  Link(LinkSettings settings, Services& services);

  /// Loads its certificates and binds its port. An error has an empty place, or a file's.
  [[nodiscard]] base::Result<> open();
  void start();
  /// Takes nothing new, and calls `done` once every connection has gone.
  void drain(std::function<void()> done);
  /// Closes all that is left. Call it once the reactor has stopped.
  void abort();

  /// These two do not change after `open`, so any thread may call them.
  [[nodiscard]] const LinkSettings& settings() const { return settings_; }
  [[nodiscard]] bool listens() const { return settings_.direction == Direction::listen; }

  [[nodiscard]] Exchange& exchange() { return exchange_; }
  [[nodiscard]] Monitor& monitor() { return monitor_; }
  [[nodiscard]] LinkStatus status() const;

 private:
  void on_socket(base::Result<Socket> socket);
  [[nodiscard]] std::string_view objection_to(const net::Address& address) const;
  [[nodiscard]] Connection* connection_for_requests();
  void dial();
  void dial_later();
  void sweep();
  void schedule_sweep(Moment now);
  void remove(std::uint64_t id);
  void show(const Connection& connection, std::string_view note);

  void on_open(Connection& connection, Moment now) override;
  void on_bad_frame(Connection& connection, std::string_view cause) override;
  void on_closed(Connection& connection, std::string_view cause) override;
  void on_spent(Connection& connection) override;

  LinkSettings settings_;
  Services& services_;
  Monitor monitor_;
  Exchange exchange_;
  Connection::Surroundings surroundings_;
  net::TlsContext tls_;
  std::unique_ptr<Listener> listener_;
  std::unique_ptr<Dial> dial_;
  /// One that is closed stays, and counts against the limits, until its work has come back.
  std::map<std::uint64_t, Connection> connections_;
  std::map<net::Address::Bytes, std::size_t> connections_by_address_;
  Timer sweep_timer_;
  Timer dial_timer_;
  std::chrono::milliseconds back_off_;
  Moment dialled_at_;
  bool draining_ = false;
  std::function<void()> on_drained_;
};

}  // namespace switching
