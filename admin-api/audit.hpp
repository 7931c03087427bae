#pragma once

#include "admin-api/router.hpp"
#include "admin-api/tables.hpp"

namespace admin_api {

/// Such as "POST /v1/cards/{id}/freeze".
[[nodiscard]] std::string action_of(const Route& route);

/// Whether this deployment could have made it, as an id of whatever kind.
[[nodiscard]] bool is_generated_id(std::string_view text, const base::PublicIds& ids);

/// Says who asked for what, and from where. The target is the path's last generated id, if any.
[[nodiscard]] AuditEntry draft_entry(const Route& route, const Caller& caller,
                                     const Request& request, const base::PublicIds& ids);

/// Notes its status, its target, its reason and the tenant that it was about.
void note_success(AuditEntry& entry, const Success& success, const Request& request,
                  const Change& change);
void note_refusal(AuditEntry& entry, const Refusal& refusal);

/// Sets its `id` and `at`.
void append(Tables& tables, AuditEntry entry, tables::Step& step);

}  // namespace admin_api
