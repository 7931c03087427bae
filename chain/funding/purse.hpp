#pragma once

#include "chain/funding/tables.hpp"

// Inside chain/funding/: keeps a mirror at zero, by collecting what it owes and refunding what it
// is owed.
namespace chain {

/// What has been posted to the wallet and not yet ordered collected. Negative if the holder is, or
/// will be, owed money.
[[nodiscard]] std::int64_t unordered_in(const Tables& tables, const Purse& purse);

/// What a guarded source can give beyond all that is promised, within its balance and its cap.
[[nodiscard]] std::int64_t spare_in(const Source& source, base::Instant now);

/// Orders as much of `fiat` as the claim's source can give, at its rate: first from what is set
/// aside for it, and then only from what is promised to nothing else. It returns how much that is,
/// and the caller stores the claim, if that is a transaction's.
std::int64_t collect_on(Tables& tables, Claim& claim, std::int64_t fiat, bool is_overdue,
                        tables::Step& step);

/// After a hold was refused, and its refusal has told that so many tokens could be held.
void collect_part_of_debt(Tables& tables, SourceId source, std::int64_t tokens, tables::Step& step);

/// See issuing::Funding::withhold.
void withhold(Tables& tables, ledger::AccountId wallet, std::int64_t fiat, tables::Step& step);

/// Whether to try again for what could not be collected before.
enum class Arrears : std::uint8_t { leave, collect };

/// Orders whatever no claim has, and counts the rest as unpaid.
void square(Tables& tables, ledger::AccountId wallet, Arrears arrears, tables::Step& step);

}  // namespace chain
