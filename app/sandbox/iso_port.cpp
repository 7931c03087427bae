#include "app/sandbox/iso_port.hpp"

#include "base/invariant.hpp"
#include "base/log.hpp"
#include "iso8583/codec.hpp"

namespace app::sandbox {

IsoPort::IsoPort(switching::Reactor& reactor, net::Endpoint address, OnMessage on_message)
    : reactor_(reactor),
      on_message_(std::move(on_message)),
      settings_{.address = std::move(address)},
      surroundings_{settings_, *this, *this, buffer_} {
  auto dialect = iso8583::load_dialect("iso87-ascii");
  base::invariant(dialect.has_value(), "a built-in dialect is sound");
  settings_.profile =
      switching::default_profile(std::make_shared<const iso8583::Dialect>(*std::move(dialect)));
}

base::Result<> IsoPort::open() {
  if (listener_) return {};
  auto listener = switching::Listener::open(
      reactor_, settings_.address,
      [this](base::Result<switching::Socket> socket) { accept(std::move(socket)); });
  if (!listener) return base::fail(listener);
  listener_ = *std::move(listener);
  return {};
}

void IsoPort::close() {
  listener_.reset();
  for (auto& [id, connection] : connections_) connection.close("");
}

void IsoPort::accept(base::Result<switching::Socket> socket) {
  if (!socket) return base::log::error("{}", socket.error().text());
  const switching::Moment now = std::chrono::steady_clock::now();
  const std::uint64_t id = ++last_connection_;
  switching::Stream stream(*std::move(socket), nullptr, false);
  connections_.try_emplace(id, surroundings_, id, std::move(stream), now)
      .first->second.advance(now);
}

switching::Connection* IsoPort::newest() {
  for (auto entry = connections_.rbegin(); entry != connections_.rend(); ++entry) {
    if (entry->second.is_open()) return &entry->second;
  }
  return nullptr;
}

void IsoPort::send(const iso8583::Message& message) {
  switching::Connection* const connection = newest();
  if (connection == nullptr) return;
  std::string frame;
  const std::size_t start = begin_frame(settings_.framing, frame);
  if (!encode(*settings_.profile.dialect, message, frame) ||
      !finish_frame(settings_.framing, frame, start)) {
    return base::log::error("cannot write a {}", message.mti());
  }
  connection->output() += frame;
  connection->advance(std::chrono::steady_clock::now());
}

void IsoPort::on_frame(switching::Connection& connection, const iso8583::Frame& frame,
                       switching::Moment /*now*/) {
  iso8583::Message message;
  const auto decoded = decode(*settings_.profile.dialect, frame.body, message);
  if (decoded) return on_message_(message);
  on_bad_frame(connection, decoded.error().text());
}

void IsoPort::on_bad_frame(switching::Connection& connection, std::string_view cause) {
  base::log::error("{} sent a broken message: {}", connection.peer(), cause);
}

void IsoPort::on_spent(switching::Connection& connection) {
  reactor_.post([this, id = connection.id()] { connections_.erase(id); });
}

}  // namespace app::sandbox
