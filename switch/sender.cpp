#include "switch/sender.hpp"

#include <fmt/core.h>

#include "iso8583/codec.hpp"

namespace switching {

void Sender::drop(const Connection& connection, std::string_view cause) {
  ++monitor_.counters.dropped;
  monitor_.error(fmt::format("cannot write a message to {}: {}", connection.peer(), cause));
}

void Sender::send(Connection& connection, std::string_view request_header) {
  if (!connection.takes_output()) return;
  std::string& out = connection.output();
  const std::size_t start = begin_frame(settings_.framing, out, request_header);
  const std::size_t body = out.size();
  const auto encoded = encode(*settings_.profile.dialect, services_.outgoing, out);
  if (!encoded || !finish_frame(settings_.framing, out, start)) [[unlikely]] {
    out.resize(start);
    return drop(connection, encoded ? "it is too long" : encoded.error().text());
  }
  ++monitor_.counters.sent;
  if (monitor_.is_watched()) {
    monitor_.show(
        {Way::out, connection.id(), connection.peer(), std::string_view(out).substr(body)});
  }
}

std::unique_ptr<SigningWork> Sender::prepare_signing(const MacSettings& mac, Connection& connection,
                                                     std::string_view request_header,
                                                     hsm::VersionNumber key_version) {
  const iso8583::Dialect& dialect = *settings_.profile.dialect;
  iso8583::Message& reply = services_.outgoing;
  auto signing = std::make_shared<Signing>();
  set_mac(mac, dialect, "", reply);
  if (const auto encoded = encode(dialect, reply, signing->bytes); !encoded) {
    drop(connection, encoded.error().text());
    return nullptr;
  }
  signing->scheme = mac.scheme;
  signing->key_version = key_version;
  signing->covered =
      find_mac(mac, dialect, reply, signing->bytes).value_or(MacParts{}).covered.size();
  auto work = std::make_unique<SigningWork>(services_.tables);
  work->device_task = std::move(signing);
  work->mac = mac;
  work->frame_header = request_header;
  return work;
}

void Sender::send_signed(const SigningWork& work) {
  const iso8583::Dialect& dialect = *settings_.profile.dialect;
  const auto& signing = static_cast<const Signing&>(*work.device_task);
  iso8583::Message& reply = services_.outgoing;
  // A device that is still at it only reads these bytes.
  if (const auto decoded = decode(dialect, signing.bytes, reply); !decoded) {
    return drop(*work.connection, decoded.error().text());
  }
  if (!work.device_failed && signing.result) {
    set_mac(work.mac, dialect, signing.result->view(), reply);
  } else {
    clear_mac(reply);
    monitor_.error("a reply has no MAC: " + (work.device_failed ? "the HSM did not answer in time"
                                                                : signing.result.error().text()));
  }
  send(*work.connection, work.frame_header);
}

}  // namespace switching
