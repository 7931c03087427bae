#pragma once

#include "treasury/statements/rows.hpp"

// What importing a file would post. It reads a snapshot, and changes nothing.
namespace treasury::statements {

struct PlannedLine {
  Facts facts;
  /// In the file's statements. Null for an opening balance or a gap.
  const Entry* entry = nullptr;
};

struct Planned {
  PostedStatement statement;  ///< With no id.
  std::vector<PlannedLine> lines;
  bool is_known = false;  ///< It has nothing new, not even a later date.
};

/// A pool takes nothing new from before its last closing day, so one wrong date could stop it for
/// years. A few days are allowed for a file that has only value dates.
inline constexpr std::chrono::days max_days_ahead{7};

struct Placement {
  std::optional<PoolKey> pool;  ///< For a file whose account names none.
  /// Takes a statement that begins after all that is known, but at another balance. The difference
  /// goes to suspense.
  bool accept_gap = false;
  base::Date today = base::Date::max();
  bool is_float = false;  ///< The file is of that pool's card float.
};

/// Fails, naming the statement, if any does not add up, closes in the future, has no pool or does
/// not fit its history.
[[nodiscard]] base::Result<std::vector<Planned>> plan_import(const tables::Reader& stored,
                                                             const hsm::Keyring& keys,
                                                             std::span<const Statement> statements,
                                                             const Placement& placement);

}  // namespace treasury::statements
