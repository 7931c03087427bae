#pragma once

#include "ledger/reports.hpp"

// The books as they were at a past time, postings of that very instant included. Holds keep no
// history.
namespace ledger {

struct PastBalance {
  std::int64_t posted = 0;
  PostingId last_posting;
};

inline constexpr std::size_t max_postings_searched = 3'000'000;

/// Follows the account's own postings back from today, which is quick for a quiet account, and by
/// turns reads all postings outward from `at`, which is quick for a busy one. It fails with
/// `limit_exceeded` after `max_postings_searched`.
[[nodiscard]] base::Result<PastBalance> balance_at(const tables::Reader& stored,
                                                   const Account& account, base::Instant at);

/// It reads the postings before `at` or those after, whichever are fewer. `held` is zero, and
/// `accounts` counts those of today.
[[nodiscard]] base::Result<TrialBalance> trial_balance_at(const tables::Reader& stored,
                                                          std::optional<base::TenantId> tenant,
                                                          base::Instant at);

/// When the balance last went below zero, for an account whose balance is there now.
[[nodiscard]] base::Instant overdrawn_since(const tables::Reader& stored, const Account& account);

}  // namespace ledger
