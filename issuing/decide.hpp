#pragma once

#include <memory>

#include "issuing/request.hpp"
#include "issuing/tables.hpp"

namespace issuing {

struct Decision {
  Answer answer;
  TransactionId transaction;
  bool repeat = false;  ///< The answer is an earlier copy's, and nothing has changed.
  /// If set, there is no answer yet. Once this is durable, ask the program, and decide the request
  /// again with its ruling. A repeat asks nobody, and is only decided again a little later.
  std::shared_ptr<const Question> question;
};

/// Decides any card message, moves its money and records it. If it is on us, `other_side` balances
/// all that it asks to post.
[[nodiscard]] Decision decide(Tables& tables, const Request& request, tables::Step& step,
                              std::span<const ledger::Movement> other_side = {});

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
