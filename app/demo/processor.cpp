#include "app/demo/processor.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/time.hpp"
#include "iso8583/codec.hpp"
#include "iso8583/frame.hpp"

namespace app {
namespace {

PeerConnection::Deadline soon() {
  return std::chrono::steady_clock::now() + std::chrono::seconds(30);
}

auto garbled(std::string_view cause) {
  return base::fail(base::ErrorCode::invalid_format, "the demo's link", std::string(cause));
}

}  // namespace

base::Result<Processor> Processor::connect(const net::Endpoint& link) {
  auto dialect = iso8583::load_dialect("iso87-ascii", {});
  if (!dialect) return base::fail(dialect);
  auto connection = PeerConnection::open(link, std::nullopt, soon());
  if (!connection) return base::fail(connection);
  return Processor(*std::move(connection), *std::move(dialect));
}

void Processor::stamp(iso8583::Message& message, std::string_view mti, const Fields& more) {
  message.set_mti(mti);
  message.set(7, base::format_stamp(base::wall_clock()).substr(2));
  message.set_number(11, ++stan_, 6);
  for (const auto& [field, value] : more) message.set(field, value);
}

iso8583::Message Processor::request(std::string_view mti, std::string_view pan,
                                    std::int64_t centavos, const Fields& more) {
  iso8583::Message message;
  const Fields usual{{3, "000000"},    {18, "5411"},
                     {22, "012"},      {32, "123456"},
                     {41, "TERM0001"}, {42, "MERCHANT0000001"},
                     {49, "943"},      {43, "MERCADO CENTRAL          MAPUTO       MZ"}};
  for (const auto& [field, value] : usual) message.set(field, value);
  message.set(2, pan);
  message.set_number(4, static_cast<std::uint64_t>(centavos), 12);
  message.set_number(37, stan_ + 1, 12);
  stamp(message, mti, more);
  return message;
}

iso8583::Message Processor::follow_up(std::string_view mti, const iso8583::Message& original,
                                      const Fields& more) {
  iso8583::Message message = original;
  message.set(90, fmt::format("{}{}{}{:0>11}{:0>11}", original.mti(), original.get(11),
                              original.get(7), original.get(32), ""));
  stamp(message, mti, more);
  return message;
}

base::Result<iso8583::Message> Processor::ask(const iso8583::Message& message) {
  const iso8583::Framing framing;
  std::string bytes;
  const std::size_t start = begin_frame(framing, bytes);
  if (const auto encoded = encode(dialect_, message, bytes); !encoded)
    return garbled(encoded.error().cause());
  if (!finish_frame(framing, bytes, start)) return garbled("the message is too long");
  if (const auto sent = connection_.send(bytes, soon()); !sent) return base::fail(sent);
  for (bytes.clear();;) {
    if (const auto received = connection_.receive(bytes, soon()); !received)
      return base::fail(received);
    const auto frame = first_frame(framing, bytes, iso8583::max_message_bytes);
    if (!frame && frame.error() == iso8583::FrameError::incomplete) continue;
    if (!frame) return garbled(describe(frame.error()));
    iso8583::Message reply;
    if (const auto decoded = decode(dialect_, frame->body, reply); !decoded)
      return garbled(decoded.error().cause());
    return reply;
  }
}

}  // namespace app
