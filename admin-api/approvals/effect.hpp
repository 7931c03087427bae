#pragma once

#include "admin-api/router.hpp"

namespace admin_api {

/// Runs a command, and says what it did: {"status","reply","postings"}.
[[nodiscard]] base::Result<JsonObject, Refusal> run_for_effect(const Command& command,
                                                               Change& change);

/// Whether two runs did the same. Their postings must have the same accounts and amounts. Their
/// replies may differ in ids, times and balances, which move with everyone else's work.
[[nodiscard]] bool is_same_effect(const JsonObject& one, const JsonObject& other,
                                  const base::PublicIds& ids);

}  // namespace admin_api
