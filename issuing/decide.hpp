#pragma once

#include "issuing/tables.hpp"

namespace issuing {

struct Request {
  hsm::Fingerprint card;  ///< From hsm::CardHasher.
  SourceId source;        ///< From `register_source`.
  Expiry expiry = 0;      ///< As the message or its track gave it; zero if neither did.
  bool has_pin = false;
  bool has_cryptogram = false;
  /// The link has already answered it with `deadline_passed`: record that, and move no money.
  /// Advices and reversals ignore this.
  bool late = false;
  base::InlineString<4> last_digits;  ///< Stored only if the card is unknown.
  Message message;
};

struct Decision {
  Answer answer;
  TransactionId transaction;
  bool repeat = false;  ///< The answer is an earlier copy's, and nothing has changed.
};

/// Decides any card message, moves its money and records it.
[[nodiscard]] Decision decide(Tables& tables, const Request& request, tables::Step& step);

/// Stages 0 to 2 bring the index entry, the card and then its account into the CPU's cache.
void prefetch(const Tables& tables, const Request& request, int stage);

/// Opens a hold that another system approved, even into overdraft, so that its reversal, completion
/// or clearing finds it. `message` is that authorization as far as it is known, with its approval
/// code. The hold lasts until `expires`, or else as its program says, counted from `authorized`; it
/// is released within a day after that. Fails, changing nothing, if the card is unknown or no
/// amount is in the wallet's currency. It does not look for repeats.
[[nodiscard]] base::Result<TransactionId> import_hold(Tables& tables, const hsm::Fingerprint& card,
                                                      const Message& message,
                                                      base::Instant authorized,
                                                      std::optional<base::Instant> expires,
                                                      tables::Step& step);

}  // namespace issuing
