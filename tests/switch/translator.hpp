#pragma once

#include "switch/inbound.hpp"
#include "switch/reply.hpp"
#include "tests/switch/iso_fields.hpp"
#include "tests/switch/link_text.hpp"

namespace test {

/// A link's pure parts, with no socket and no store.
struct Translator {
  /// `settings` are lines of its [[link]].
  explicit Translator(const std::string& settings = "", const std::filesystem::path& folder = {})
      : profile(parse_links(listening(settings), folder).at(0).profile) {}

  switching::Inbound read_bytes(std::string_view bytes) {
    const auto inbound = read_inbound(profile, bytes, message, card, request);
    if (switching::expects_reply(message.mti())) address.keep(profile, inbound.kind, message, "");
    return inbound;
  }
  switching::Inbound read(const Fields& fields) {
    return read_bytes(pack(*profile.dialect, fields));
  }

  /// Throws unless it is a message to decide.
  const issuing::Message& meaning(const Fields& fields) {
    const switching::Inbound inbound = read(fields);
    if (inbound.intent != switching::Intent::decide) throw std::runtime_error(inbound.problem());
    return request.message;
  }

  /// The field for which it is refused, or zero.
  int bad_field(const Fields& fields) {
    return read(fields).bad_field.value_or(switching::BadField()).field;
  }

  Fields answer(const Fields& fields, const issuing::Answer& given) {
    meaning(fields);
    write_answer(profile, address, request.message, given, message);
    return written();
  }

  /// `message`, after a trip over the wire.
  [[nodiscard]] Fields written() const {
    return unpack(*profile.dialect, pack(*profile.dialect, fields_of(message)));
  }

  switching::Profile profile;
  iso8583::Message message;
  switching::CardData card;
  issuing::Request request;
  switching::ReturnAddress address;
};

}  // namespace test
