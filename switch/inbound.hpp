#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "iso8583/fault.hpp"
#include "switch/card_message.hpp"
#include "switch/mti.hpp"

namespace switching {

/// What a message asks of a link.
enum class Intent : std::uint8_t {
  drop,      ///< It cannot or must not be answered.
  refuse,    ///< It gets `Inbound::refusal` at once.
  decide,    ///< It is about a card.
  transfer,  ///< It is the partner bank's.
  delegate,  ///< It is for the link's role.
  reconcile,
  manage,    ///< Network management: see `Inbound::function`.
  response,  ///< It may answer one of ours.
};

struct Inbound {
  MessageKind kind = MessageKind::other;
  Intent intent = Intent::drop;
  issuing::Reason refusal = issuing::Reason::format_error;
  NetworkFunction function = NetworkFunction::unknown;
  std::optional<iso8583::Fault> fault;
  std::optional<BadField> bad_field;

  [[nodiscard]] bool is_broken() const { return fault || bad_field; }
  /// The place and the cause, for a broken message.
  [[nodiscard]] std::string problem() const;
};

/// Decodes one message into `message` and says what to do with it. For `decide`, it also fills in
/// `card` and `request` as `read_card_message` does. Pure.
[[nodiscard]] Inbound read_inbound(const Profile& profile, std::string_view bytes,
                                   iso8583::Message& message, CardData& card,
                                   issuing::Request& request);

}  // namespace switching
