#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "base/text.hpp"
#include "issuing/tables.hpp"
#include "ledger/calendar.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using wallets::Tenant;

JsonObject tenant_json(const Tenant& tenant, int cut_off_minutes) {
  return {{"id", tenant.slug.view()},
          {"name", tenant.name},
          {"time_zone", tenant.time_zone},
          {"cut_off", fmt::format("{:02}:{:02}", cut_off_minutes / 60, cut_off_minutes % 60)},
          {"created_at", Context::show(tenant.created)}};
}

JsonObject stored_tenant_json(const View& view, const Tenant& tenant) {
  const auto calendar = view.stored.find<ledger::BusinessCalendar>(tenant.id);
  return tenant_json(tenant, calendar ? calendar->cut_off_minutes : 0);
}

std::optional<std::chrono::minutes> read_cut_off(const Field& field) {
  if (!field) return std::nullopt;
  const std::string text = field.text(16);
  const std::size_t colon = text.find(':');
  if (colon != std::string::npos && colon <= 2 && text.size() == colon + 3) {
    const auto hour = base::parse_digits(text.substr(0, colon)).value_or(99);
    const auto minute = base::parse_digits(text.substr(colon + 1)).value_or(99);
    if (hour < 24 && minute < 60) return std::chrono::minutes(hour * 60 + minute);
    if (hour == 24 && minute == 0) return std::chrono::minutes(0);
  }
  field.refuse("must be a time of day, such as 17:00", "INVALID_FORMAT");
  return std::nullopt;
}

std::string read_tenant_zone(const Field& field) {
  std::string name = field.text(64);
  if (field && !base::find_zone(name)) field.refuse("must be a time zone, such as Africa/Maputo");
  return name;
}

JsonObject amend_tenant(Change& change, base::TenantId id, const std::string& name,
                        const std::string& zone) {
  wallets::Tables& tables = change.services.issuing.wallets;
  Tenant tenant = tables.tenants.at(id);
  if (!name.empty()) tenant.name = name;
  if (!zone.empty()) tenant.time_zone = zone;
  change.step.put(tables.tenants, tenant);
  const ledger::BusinessCalendar* calendar = tables.ledger.calendars.find(id);
  return tenant_json(tenant, calendar != nullptr ? calendar->cut_off_minutes : 0);
}

Command create_tenant(Call& call) {
  const std::string slug = call.body.required("id").slug();
  const std::string name = call.body.required("name").label(wallets::max_name_bytes);
  const std::string zone = read_tenant_zone(call.body.optional("time_zone"));
  const auto cut_off =
      read_cut_off(call.body.optional("cut_off")).value_or(std::chrono::minutes(0));
  const auto offsets = ledger::offsets_ahead(zone.empty() ? "UTC" : zone, base::wall_clock());
  return [=](Change& change) -> Outcome {
    wallets::Tables& tables = change.services.issuing.wallets;
    const auto id = wallets::create_tenant(tables, slug, name, change.step);
    if (!id) return base::fail(id);
    change.step.put(tables.ledger.calendars, ledger::calendar_for(*id, offsets, cut_off));
    return created(amend_tenant(change, *id, name, zone));
  };
}

struct TenantPatch {
  std::string slug;
  std::string name;
  std::string zone;
  std::optional<std::chrono::minutes> cut_off;
};

/// `offsets` are those of `zone`, which is the patch's or else the one that the tenant had.
Outcome apply_patch(Change& change, const TenantPatch& patch, const std::string& zone,
                    std::span<const base::ZoneOffset> offsets) {
  const auto id = change.tenant(patch.slug);
  if (!id) return not_found("tenant");
  wallets::Tables& tables = change.services.issuing.wallets;
  if (patch.zone.empty() && !patch.cut_off) return ok(amend_tenant(change, *id, patch.name, ""));
  if (offsets.empty() || (patch.zone.empty() && tables.tenants.at(*id).time_zone != zone)) {
    return refuse(409, "CONFLICT", "time_zone", "it has changed meanwhile; send it again");
  }
  const ledger::BusinessCalendar* old = tables.ledger.calendars.find(*id);
  const auto cut_off =
      patch.cut_off.value_or(std::chrono::minutes(old != nullptr ? old->cut_off_minutes : 0));
  ledger::change_calendar(tables.ledger, ledger::calendar_for(*id, offsets, cut_off), change.step);
  return ok(amend_tenant(change, *id, patch.name, zone));
}

Preparation patch_tenant(Call& call) {
  const TenantPatch patch{call.path(), call.body.optional("name").label(wallets::max_name_bytes),
                          read_tenant_zone(call.body.optional("time_zone")),
                          read_cut_off(call.body.optional("cut_off"))};
  return [patch](const View& view) -> base::Result<Command, Refusal> {
    const auto id = view.tenant(patch.slug);
    if (!id) return not_found("tenant");
    const std::string zone =
        patch.zone.empty() ? view.stored.at<Tenant>(*id).time_zone : patch.zone;
    return Command([patch, zone, offsets = ledger::offsets_ahead(zone, base::wall_clock())](
                       Change& change) { return apply_patch(change, patch, zone, offsets); });
  };
}

Query list_tenants(Call& call) {
  return [paging = Paging(call)](const View& view) {
    const auto show = [&](const Tenant& tenant) { return stored_tenant_json(view, tenant); };
    return Listing<Tenant>(view, paging, show).all();
  };
}

Query get_tenant(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto id = view.tenant(slug);
    if (!id) return not_found("tenant");
    return ok(stored_tenant_json(view, view.stored.at<Tenant>(*id)));
  };
}

}  // namespace

void add_tenant_routes(Router& router) {
  router.command("POST", "/v1/tenants", Permission::manage_tenants, create_tenant);
  router.query("GET", "/v1/tenants", Permission::read, list_tenants);
  router.query("GET", "/v1/tenants/{id}", Permission::read, get_tenant);
  router.prepared("PATCH", "/v1/tenants/{id}", Permission::manage_tenants, patch_tenant);
}

}  // namespace admin_api
