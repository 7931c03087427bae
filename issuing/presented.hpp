#pragma once

#include "issuing/request.hpp"
#include "issuing/tables.hpp"

// Inside issuing/: which card a request is about, and in what shape it was presented.
namespace issuing {

struct Presented {
  const Card* card = nullptr;          ///< Null if it is unknown.
  const DeviceToken* token = nullptr;  ///< If one of the card's tokens pays.
  bool by_token_number = false;        ///< The message has the token's number, and not the card's.
  bool has_stray_token = false;        ///< It names a token that is not this card's.
  bool is_previous_issue = false;      ///< It is the card from before the last renewal.
  bool is_retired_issue = false;       ///< Its chip is of an issue that no longer works.

  /// Of the card in the holder's hand.
  [[nodiscard]] Expiry expiry() const {
    return is_previous_issue ? card->previous_expiry : card->expiry;
  }
};

[[nodiscard]] Presented find_presented(const Tables& tables, const Request& request);

/// Why it cannot pay now, whatever the request proves. The card must be known.
[[nodiscard]] std::optional<Reason> check_standing(const Presented& presented,
                                                   const Request& request, base::Instant now);

}  // namespace issuing
