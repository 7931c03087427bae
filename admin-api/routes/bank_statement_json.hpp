#pragma once

#include "admin-api/context.hpp"
#include "treasury/statements/rows.hpp"

namespace admin_api::bank_statements {

[[nodiscard]] JsonObject statement_json(const Context& context,
                                        const treasury::statements::PostedStatement& statement);
[[nodiscard]] JsonObject line_json(const Context& context, const treasury::statements::Line& line);

}  // namespace admin_api::bank_statements
