#pragma once

#include <span>

#include "base/result.hpp"
#include "ledger/rows.hpp"
#include "tables/step.hpp"

// The only code that changes a balance. A call that fails has changed nothing.
namespace ledger {

/// No balance or hold passes this, so the difference of two never overflows.
inline constexpr std::int64_t max_balance = 4'000'000'000'000'000'000;

/// Whether a movement may overdraw an account that is not meant to go negative.
enum class Overdraft {
  refuse,
  allow,  ///< For what cannot be refused, such as a network's advice.
};

/// A new one each time. Only a receivable may go negative.
[[nodiscard]] AccountId open_wallet_account(Tables& tables, const SystemAccountKey& kind,
                                            tables::Step& step);

/// Opens it on first use. It may go negative.
[[nodiscard]] AccountId system_account(Tables& tables, const SystemAccountKey& key,
                                       tables::Step& step);

[[nodiscard]] base::Date business_date(const BusinessCalendar& calendar, base::Instant at);
[[nodiscard]] base::Date business_date(const Tables& tables, base::TenantId tenant,
                                       base::Instant at);

struct Movement {
  AccountId account;
  std::int64_t amount = 0;  ///< Positive credits the account.
};

struct Entry {
  Purpose purpose{};
  std::uint64_t cause = 0;
  std::span<const Movement> movements;  ///< They must balance. Those of one account are netted.
  Overdraft overdraft = Overdraft::refuse;
};

/// Fails with `insufficient_funds`, or with `limit_exceeded` past `max_balance`.
[[nodiscard]] base::Result<PostingId> post(Tables& tables, const Entry& entry, tables::Step& step);

/// Sets aside more of an account's money or, with a negative amount, less. The operation that owns
/// a hold records its size, and `verify` holds those records against the account. Fails as `post`.
[[nodiscard]] base::Result<> change_hold(Tables& tables, AccountId account, std::int64_t amount,
                                         Overdraft overdraft, tables::Step& step);

}  // namespace ledger
