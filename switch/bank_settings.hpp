#pragma once

#include <chrono>
#include <string>

#include "switch/profile.hpp"

namespace switching {

/// For requests of our own.
struct RequestTimes {
  std::chrono::milliseconds wait{10'000};    ///< For a link that is down.
  std::chrono::milliseconds answer{20'000};  ///< After it, a reversal is owed.
  std::chrono::milliseconds repeat{10'000};  ///< Between the copies of a reversal.
};

/// Makes a link carry one tenant's transfers with its partner bank, and no card messages.
struct BankSettings {
  std::string tenant;
  std::string institution;  ///< Ours, for field 32. May be empty.
  RequestTimes times;
};

/// Reads a [link.bank] table, and leaves any fault for its `check`. Replies then echo the accounts.
[[nodiscard]] BankSettings read_bank_settings(const base::Section& section, Profile& profile);

}  // namespace switching
