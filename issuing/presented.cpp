#include "issuing/presented.hpp"

namespace issuing {
namespace {

const DeviceToken* token_with(const Tables& tables, const hsm::Fingerprint& number) {
  const DeviceTokenIndex* entry = tables.device_token_index.find(number.digest);
  return entry != nullptr ? &tables.device_tokens.at(entry->token) : nullptr;
}

std::optional<Reason> check_status(CardStatus status) {
  switch (status) {
    case CardStatus::none:
    case CardStatus::inactive: return Reason::card_inactive;
    case CardStatus::frozen: return Reason::card_frozen;
    case CardStatus::lost: return Reason::card_lost;
    case CardStatus::stolen: return Reason::card_stolen;
    case CardStatus::closed: return Reason::card_closed;
    case CardStatus::active: break;
  }
  return std::nullopt;
}

/// A renewal may be stolen on its way to the holder. Merchants with the card on file are given its
/// new expiry by the network, so only the plastic waits.
bool awaits_activation(const Presented& presented, const Request& request) {
  const EntryMode entry = request.message.entry_mode;
  const bool is_read = entry == EntryMode::chip || entry == EntryMode::contactless ||
                       entry == EntryMode::stripe || entry == EntryMode::fallback;
  return presented.card->previous_expiry != 0 && !presented.is_previous_issue &&
         presented.token == nullptr && is_read;
}

/// The cryptogram depends on the sequence number, and not on the expiry.
void tell_issue_by_chip(const Tables& tables, std::uint8_t psn, Presented& presented) {
  const Credentials* credentials = tables.credentials.find(presented.card->id);
  if (credentials == nullptr || !credentials->previous_psn) return;
  presented.is_previous_issue =
      psn == credentials->previous_psn && presented.card->previous_expiry != 0;
  presented.is_retired_issue = psn != credentials->psn && !presented.is_previous_issue;
}

}  // namespace

Presented find_presented(const Tables& tables, const Request& request) {
  Presented presented{.card = find_card(tables, request.card)};
  if (presented.card == nullptr) {
    presented.token = token_with(tables, request.card);
    if (presented.token == nullptr) return presented;
    presented.card = &tables.cards.at(presented.token->card);
    presented.by_token_number = true;
    return presented;
  }
  const Card& card = *presented.card;
  if (request.token.key) {
    const DeviceToken* token = token_with(tables, request.token);
    const bool is_its_own =
        token != nullptr && (token->card == card.id || token->previous_card == card.id);
    presented.token = is_its_own ? token : nullptr;
    presented.has_stray_token = !is_its_own;
  }
  presented.is_previous_issue = request.expiry != 0 && request.expiry == card.previous_expiry;
  const bool is_own_chip =
      presented.token == nullptr || request.checks.cryptogram == Check::not_checked;
  if (request.chip.psn && is_own_chip) tell_issue_by_chip(tables, *request.chip.psn, presented);
  return presented;
}

std::optional<Reason> check_standing(const Presented& presented, const Request& request,
                                     base::Instant now) {
  if (const auto refusal = check_status(presented.card->status)) return refusal;
  if (presented.is_retired_issue || has_expired(presented.expiry(), now))
    return Reason::card_expired;
  const DeviceToken* token = presented.token;
  if (presented.has_stray_token || (token != nullptr && token->status != TokenStatus::active)) {
    return Reason::token_inactive;
  }
  if (token != nullptr && token->expiry != 0 && has_expired(token->expiry, now)) {
    return Reason::card_expired;
  }
  const Expiry expected =
      token != nullptr && presented.by_token_number ? token->expiry : presented.expiry();
  if (request.expiry != 0 && expected != 0 && request.expiry != expected) {
    return Reason::expiry_mismatch;
  }
  if (awaits_activation(presented, request)) return Reason::card_inactive;
  return std::nullopt;
}

}  // namespace issuing
