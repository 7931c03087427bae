#include "switch/mti.hpp"

#include "base/text.hpp"

namespace switching {

std::string_view name_of(MessageKind kind) {
  switch (kind) {
    case MessageKind::other: return "other";
    case MessageKind::totals: return "totals";
    case MessageKind::network: return "network";
    case MessageKind::response: return "response";
    default: return issuing::name_of(card_kind(kind));
  }
}

MessageKind kind_of(std::string_view mti, iso8583::Edition edition) {
  using enum MessageKind;
  if (mti.size() != 4 || !base::all_digits(mti)) return other;
  if ((mti[2] - '0') % 2 == 1) return response;
  if (mti[0] != (edition == iso8583::Edition::iso1987 ? '0' : '1') || !expects_reply(mti)) {
    return other;
  }
  if (mti[1] == '8') return network;
  // From an issuer these classes mean something else: 0422 is a chargeback.
  if (mti[3] > '1') return other;
  const bool advice = mti[2] == '2';
  switch (mti[1]) {
    case '1': return advice ? authorization_advice : authorization;
    case '2': return advice ? financial_advice : financial;
    case '4': return advice ? reversal_advice : reversal;
    case '5': return totals;
    default: return other;
  }
}

}  // namespace switching
