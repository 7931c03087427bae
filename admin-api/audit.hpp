#pragma once

#include "admin-api/router.hpp"
#include "admin-api/tables.hpp"

namespace admin_api {

/// Says who asked for what, and from where. The target is the path's last generated id, if any.
[[nodiscard]] AuditEntry draft_entry(const Route& route, const Caller& caller,
                                     const Request& request, const base::PublicIds& ids);

void note_refusal(AuditEntry& entry, const Refusal& refusal);

/// Sets its `id` and `at`.
void append(Tables& tables, AuditEntry entry, tables::Step& step);

}  // namespace admin_api
