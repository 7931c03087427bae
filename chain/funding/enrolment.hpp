#pragma once

#include "base/result.hpp"
#include "chain/funding/order_rows.hpp"
#include "tables/step.hpp"

// How a card gets a source. An error names the field as the API does, and has changed nothing.
namespace chain {

struct Tables;

inline constexpr std::chrono::minutes challenge_lifetime{15};

/// Takes the place of the card's last one, and returns it. `card_name` is its public id, and
/// `nonce` is random text.
[[nodiscard]] base::Result<Challenge> offer_challenge(Tables& tables, issuing::CardId card,
                                                      std::string_view card_name, ChainId chain,
                                                      const Address& address,
                                                      std::string_view nonce, tables::Step& step);

struct Enrolment {
  issuing::CardId card;
  Strategy strategy{};
  std::string message;  ///< The challenge's,
  Address signer{};     ///< and who has signed it.
  // For a Safe.
  std::int64_t cap = 0;
  Address cosigner{};
  std::string maker;
  SessionKey session_key;
};

/// The first makes the card's wallet a mirror, so it must be empty, and its currency have a rate. A
/// later one takes over when it is open, and transactions stay with the source that they began on.
[[nodiscard]] base::Result<SourceId> enrol(Tables& tables, const Enrolment& enrolment,
                                           tables::Step& step);

}  // namespace chain
