#pragma once

#include <map>

#include "treasury/billing/rows.hpp"

namespace treasury::billing {

/// The postings that no invoice has yet, by month of the tenant's time zone.
struct Survey {
  struct Period {
    Takings takings;
    /// Of the value-added channels that have no partner, by destination.
    std::map<ledger::AccountId, std::int64_t> proceeds;
    ledger::PostingId last_posting;
  };

  PoolKey book;
  Month last_closed{};
  ledger::PostingId last_seen;  ///< The snapshot's last posting, of any account.
  std::map<Month, Period> months;
};

/// Reads each of those postings, so it belongs off the writer.
[[nodiscard]] Survey survey_open_months(const tables::Reader& stored, const PoolKey& book);

}  // namespace treasury::billing
