#include "admin-api/audit.hpp"

#include <algorithm>

#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

std::string_view text_at(const JsonObject& object, std::string_view key) {
  const Json* value = object.if_contains(key);
  return value != nullptr && value->is_string() ? std::string_view(value->get_string()) : "";
}

base::TenantId subject_of(const Success& success, const Request& request, const Change& change) {
  if (change.caller.tenant) return change.caller.tenant;
  const issuing::Tables& tables = change.services.issuing;
  const std::vector<std::string>& path = request.path;
  const std::string_view collection = path.size() > 1 ? std::string_view(path[1]) : "";
  const std::string_view id =
      path.size() > 2 ? std::string_view(path[2]) : text_at(success.body, "id");
  const std::string_view slug = collection == "tenants" ? id : text_at(success.body, "tenant_id");
  if (base::is_slug(slug)) {
    if (const auto* tenant = wallets::find_tenant(tables.wallets, slug)) return tenant->id;
  }
  if (collection == "programs" && base::is_slug(id)) {
    if (const auto* program = issuing::find_program(tables, id)) return program->tenant;
  }
  return change.subject();
}

}  // namespace

std::string action_of(const Route& route) {
  return std::string(route.method).append(" ").append(route.path);
}

bool is_generated_id(std::string_view text, const base::PublicIds& ids) {
  constexpr std::size_t max_prefix_letters = 6;
  const std::string_view prefix = text.substr(0, text.find('_'));
  return prefix.size() <= max_prefix_letters &&
         std::ranges::all_of(prefix, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         ids.parse(prefix, text).has_value();
}

AuditEntry draft_entry(const Route& route, const Caller& caller, const Request& request,
                       const base::PublicIds& ids) {
  AuditEntry entry{.token = caller.token,
                   .tenant = caller.tenant,
                   .action = action_of(route),
                   .address = request.peer.text(),
                   .account = caller.account};
  for (const std::string& segment : request.path) {
    if (is_generated_id(segment, ids)) entry.target = segment;
  }
  return entry;
}

void note_success(AuditEntry& entry, const Success& success, const Request& request,
                  const Change& change) {
  entry.status = static_cast<std::uint16_t>(success.status);
  const std::string_view id = change.target.empty() ? text_at(success.body, "id") : change.target;
  if (!id.empty()) entry.target = id;
  entry.reason = change.reason;
  // A tenant does not hear of what the platform's staff have only asked for.
  entry.subject = entry.oversight == Oversight::requested ? change.caller.tenant
                                                          : subject_of(success, request, change);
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
