#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "iso8583/dialect.hpp"
#include "issuing/message.hpp"

namespace switching {

/// What an MTI stands for. A repeat has the kind of its first copy.
enum class MessageKind : std::uint8_t {
  other,  ///< Another class or edition, or an MTI that could not be read.
  authorization,
  authorization_advice,
  financial,
  financial_advice,
  reversal,
  reversal_advice,
  totals,
  network,
  response,
};

inline constexpr std::array message_kinds{
    MessageKind::other,           MessageKind::authorization,    MessageKind::authorization_advice,
    MessageKind::financial,       MessageKind::financial_advice, MessageKind::reversal,
    MessageKind::reversal_advice, MessageKind::totals,           MessageKind::network,
    MessageKind::response};

[[nodiscard]] std::string_view name_of(MessageKind kind);

[[nodiscard]] MessageKind kind_of(std::string_view mti, iso8583::Edition edition);

/// `none` unless it is a message about a card.
[[nodiscard]] constexpr issuing::Kind card_kind(MessageKind kind) {
  switch (kind) {
    case MessageKind::authorization: return issuing::Kind::authorization;
    case MessageKind::authorization_advice: return issuing::Kind::authorization_advice;
    case MessageKind::financial: return issuing::Kind::financial;
    case MessageKind::financial_advice: return issuing::Kind::financial_advice;
    case MessageKind::reversal: return issuing::Kind::reversal;
    case MessageKind::reversal_advice: return issuing::Kind::reversal_advice;
    default: return issuing::Kind::none;
  }
}

/// Whether it is a request or an advice. Responses and notifications are never answered.
[[nodiscard]] constexpr bool expects_reply(std::string_view mti) {
  return mti.size() == 4 && (mti[2] == '0' || mti[2] == '2');
}

/// For an MTI that expects a reply: 0100 and 0101 give 0110.
[[nodiscard]] constexpr std::array<char, 4> reply_mti(std::string_view mti) {
  return {mti[0], mti[1], static_cast<char>(mti[2] + 1), static_cast<char>(mti[3] & ~1)};
}

}  // namespace switching
