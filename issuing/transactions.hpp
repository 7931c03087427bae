#pragma once

#include <vector>

#include "issuing/event.hpp"
#include "ledger/verify.hpp"
#include "tables/findings.hpp"

// Reading stored transactions, off the writer.
namespace issuing {

struct Transaction {
  CardEvent first;  ///< It says what was asked, by whom, and how that was answered.
  CardEvent last;   ///< Its position is the transaction's.
};

[[nodiscard]] std::optional<Transaction> find_transaction(const tables::Reader& stored,
                                                          TransactionId id);
/// For an event that starts a transaction.
[[nodiscard]] Transaction transaction_from(const tables::Reader& stored, const CardEvent& first);

/// Oldest first, while `visit` returns true.
void each_event_of(const tables::Reader& stored, const CardEvent& first,
                   base::FunctionRef<bool(const CardEvent&)> visit);

/// A card's events, newest first, from `from` or else from its last, while `visit` returns true.
/// Nothing if `from` is another card's.
void each_event_on(const tables::Reader& stored, CardId card, EventId from,
                   base::FunctionRef<bool(const CardEvent&)> visit);

/// Checks the cards, their index and their chains of events, and that each transaction's postings
/// are what its events say. Adds its open holds to `holds`, for ledger::verify.
void verify(const tables::Reader& stored, ledger::ClaimedHolds& holds, tables::Findings& findings);

}  // namespace issuing
