#pragma once

#include "base/result.hpp"
#include "chain/funding/order_rows.hpp"
#include "tables/step.hpp"

// What a holder asks for. An error names the field as the API does, and has changed nothing.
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

/// From a prepaid source to its holder, of what no card payment needs.
[[nodiscard]] base::Result<OrderId> withdraw(Tables& tables, SourceId source, std::int64_t amount,
                                             tables::Step& step);

/// It takes over once the Safe has set it in the module. One that is already waiting stays.
[[nodiscard]] base::Result<> offer_session_key(Tables& tables, SourceId source,
                                               const SessionKey& key, tables::Step& step);

/// For a mirror: orders again what it could not collect.
void collect_debt(Tables& tables, ledger::AccountId wallet, tables::Step& step);

}  // namespace chain
