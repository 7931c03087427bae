#include "base/names.hpp"
#include "issuing/presentment.hpp"

namespace issuing {
namespace {

constexpr std::pair<std::string_view, std::string_view> doubt_texts[] = {
    {"none", ""},
    {"no_authorization", "No authorization matches it."},
    {"declined", "Its authorization was declined."},
    {"reversed", "Its authorization was reversed."},
    {"several_matches", "Several authorizations match it equally, so none was released."},
    {"large_excess", "It is more than a quarter above what was authorized."},
    {"repeated_arn", "A presentment with this acquirer's reference has already posted."},
    {"cleared_before", "Its authorization had already been cleared in full."},
    {"no_original", "No presentment that it could reverse stands on this card."},
    {"unknown_card", "There is no such card, so it is in suspense."},
    {"other_currency", "It is not billed in the wallet's currency, so it is in suspense."},
    {"no_dispute", "It fits no dispute, so it is in dispute suspense."},
    {"refunded_before", "It names no refund, and a message has credited one of this amount."},
    {"taken_by_dispute",
     "It names no purchase, and a closed dispute with its merchant has taken it from the holder."},
    {"amounts_differ",
     "Nothing was converted, yet the network settles another amount than the holder's."},
};

template <class Entry, std::size_t Count, class Enum>
Entry entry_for(const Entry (&entries)[Count], Enum value, Entry unknown) {
  const auto number = static_cast<std::size_t>(value);
  return number < Count ? entries[number] : unknown;
}

}  // namespace

std::string_view name_of(Part part) {
  return base::name_among({"whole", "more_follow", "last"}, part);
}

std::string_view name_of(MatchRule rule) {
  return base::name_among(
      {"none", "link_id", "trace_id", "approval_code", "reference", "arn", "by_hand"}, rule);
}

std::string_view name_of(Doubt doubt) {
  return entry_for(doubt_texts, doubt, {"unknown", ""}).first;
}

std::string_view explanation_of(Doubt doubt) { return entry_for(doubt_texts, doubt, {}).second; }

/// FNV-1a. It only has to tell one card's presentments apart.
std::uint64_t hash_of_arn(std::string_view arn) {
  if (arn.empty()) return 0;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : arn) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace issuing
