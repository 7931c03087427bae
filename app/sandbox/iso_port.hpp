#pragma once

#include <functional>
#include <map>

#include "switch/connection.hpp"

namespace app::sandbox {

/// A party's end of an ISO 8583 link, in `iso87-ascii` with `binary2` frames. It listens, and talks
/// on its newest connection. For the reactor's thread.
class IsoPort final : switching::Connection::Owner, switching::Connection::Receiver {
 public:
  using OnMessage = std::function<void(const iso8583::Message&)>;

  IsoPort(switching::Reactor& reactor, net::Endpoint address, OnMessage on_message);

  /// Does nothing if it is listening.
  [[nodiscard]] base::Result<> open();
  /// Closes its connections too.
  void close();

  [[nodiscard]] bool is_connected() { return newest() != nullptr; }
  /// It is lost if there is no connection. Never call it from `on_message`.
  void send(const iso8583::Message& message);

 private:
  [[nodiscard]] switching::Connection* newest();
  void accept(base::Result<switching::Socket> socket);

  void on_frame(switching::Connection& connection, const iso8583::Frame& frame,
                switching::Moment now) override;
  void on_frames_done() override {}
  [[nodiscard]] bool has_room() const override { return true; }
  void on_open(switching::Connection& /*connection*/, switching::Moment /*now*/) override {}
  void on_bad_frame(switching::Connection& connection, std::string_view cause) override;
  void on_closed(switching::Connection& /*connection*/, std::string_view /*cause*/) override {}
  void on_spent(switching::Connection& connection) override;

  switching::Reactor& reactor_;
  OnMessage on_message_;
  switching::LinkSettings settings_;
  std::vector<char> buffer_ = std::vector<char>(switching::Connection::read_buffer_bytes);
  switching::Connection::Surroundings surroundings_;
  std::unique_ptr<switching::Listener> listener_;
  std::map<std::uint64_t, switching::Connection> connections_;
  std::uint64_t last_connection_ = 0;
};

}  // namespace app::sandbox
