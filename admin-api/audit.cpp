#include "admin-api/audit.hpp"

#include <algorithm>

namespace admin_api {
namespace {

/// Whether this deployment could have made it, as an id of whatever kind.
bool is_generated_id(std::string_view text, const base::PublicIds& ids) {
  constexpr std::size_t max_prefix_letters = 6;
  const std::string_view prefix = text.substr(0, text.find('_'));
  return prefix.size() <= max_prefix_letters &&
         std::ranges::all_of(prefix, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         ids.parse(prefix, text).has_value();
}

}  // namespace

AuditEntry draft_entry(const Route& route, const Caller& caller, const Request& request,
                       const base::PublicIds& ids) {
  AuditEntry entry{.token = caller.token,
                   .tenant = caller.tenant,
                   .action = std::string(route.method).append(" ").append(route.path),
                   .address = request.peer.text()};
  for (const std::string& segment : request.path) {
    if (is_generated_id(segment, ids)) entry.target = segment;
  }
  return entry;
}

void note_refusal(AuditEntry& entry, const Refusal& refusal) {
  entry.status = static_cast<std::uint16_t>(refusal.status);
  if (!refusal.faults.empty()) entry.code = refusal.faults.front().code;
}

void append(Tables& tables, AuditEntry entry, tables::Step& step) {
  entry.id = step.next_id(tables.audit_trail);
  entry.at = step.now();
  step.put(tables.audit_trail, entry);
}

}  // namespace admin_api
