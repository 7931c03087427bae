#include "switch/inbound.hpp"

#include <fmt/core.h>

#include "iso8583/codec.hpp"

namespace switching {
namespace {

void refuse(Inbound& inbound, issuing::Reason reason) {
  inbound.intent = Intent::refuse;
  inbound.refusal = reason;
}

void read_network_function(const Profile& profile, const iso8583::Message& message,
                           Inbound& inbound) {
  iso8583::Scratch scratch;
  inbound.function = profile.network_functions.find(message, scratch);
  inbound.intent = Intent::manage;
  if (inbound.function == NetworkFunction::unknown) {
    refuse(inbound, issuing::Reason::unsupported_message);
  }
}

bool is_transfer(MessageKind kind, const iso8583::Message& message) {
  const bool reverses = issuing::is_reversal(card_kind(kind));
  if (!message.has(3)) return reverses;
  return (reverses || issuing::is_financial(card_kind(kind))) && message.get(3).starts_with("40");
}

}  // namespace

std::string Inbound::problem() const {
  if (fault) return fault->text();
  return bad_field ? fmt::format("field {}: {}", bad_field->field, bad_field->cause) : "";
}

Inbound read_inbound(const Profile& profile, std::string_view bytes, iso8583::Message& message,
                     CardData& card, issuing::Request& request) {
  Inbound inbound;
  if (const auto decoded = iso8583::decode(*profile.dialect, bytes, message); !decoded) {
    inbound.fault = decoded.error();
  }
  inbound.kind = kind_of(message.mti(), profile.dialect->edition);
  if (!expects_reply(message.mti())) {
    if (inbound.kind == MessageKind::response && !inbound.fault) inbound.intent = Intent::response;
  } else if (!base::all_digits(base::trim(message.get(11)))) {
    if (!inbound.fault) inbound.bad_field = BadField{11, "it must hold a trace number"};
  } else if (inbound.fault) {
    refuse(inbound, issuing::Reason::format_error);
  } else if (profile.has_role && inbound.kind != MessageKind::network &&
             inbound.kind != MessageKind::totals) {
    inbound.intent = Intent::delegate;
  } else if (inbound.kind == MessageKind::other) {
    refuse(inbound, issuing::Reason::unsupported_message);
  } else if (inbound.kind == MessageKind::network) {
    read_network_function(profile, message, inbound);
  } else if (profile.carries_transfers) {
    inbound.intent = Intent::transfer;
    if (!is_transfer(inbound.kind, message)) refuse(inbound, issuing::Reason::unsupported_message);
  } else if (inbound.kind == MessageKind::totals) {
    inbound.intent = Intent::reconcile;
  } else if (auto read =
                 read_card_message(profile, message, card_kind(inbound.kind), card, request)) {
    inbound.intent = Intent::decide;
  } else {
    inbound.bad_field = read.error();
    refuse(inbound, issuing::Reason::format_error);
  }
  return inbound;
}

}  // namespace switching
