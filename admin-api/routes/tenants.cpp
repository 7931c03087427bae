#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using wallets::Tenant;

JsonObject tenant_json(const Tenant& tenant) {
  return {{"id", tenant.slug.view()},
          {"name", tenant.name},
          {"time_zone", tenant.time_zone},
          {"created_at", Context::show(tenant.created)}};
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
  return tenant_json(tenant);
}

Command create_tenant(Call& call) {
  return [slug = call.body.required("id").slug(),
          name = call.body.required("name").label(wallets::max_name_bytes),
          zone = read_tenant_zone(call.body.optional("time_zone"))](Change& change) -> Outcome {
    const auto id =
        wallets::create_tenant(change.services.issuing.wallets, slug, name, change.step);
    if (!id) return base::fail(id);
    return created(amend_tenant(change, *id, name, zone));
  };
}

Command patch_tenant(Call& call) {
  return [slug = call.path(), name = call.body.optional("name").label(wallets::max_name_bytes),
          zone = read_tenant_zone(call.body.optional("time_zone"))](Change& change) -> Outcome {
    const auto id = change.tenant(slug);
    if (!id) return not_found("tenant");
    return ok(amend_tenant(change, *id, name, zone));
  };
}

Query list_tenants(Call& call) {
  return [paging = Paging(call)](const View& view) {
    return Listing<Tenant>(view, paging, tenant_json).all();
  };
}

Query get_tenant(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto id = view.tenant(slug);
    if (!id) return not_found("tenant");
    return ok(tenant_json(view.stored.at<Tenant>(*id)));
  };
}

}  // namespace

void add_tenant_routes(Router& router) {
  router.command("POST", "/v1/tenants", Permission::manage_tenants, create_tenant);
  router.query("GET", "/v1/tenants", Permission::read, list_tenants);
  router.query("GET", "/v1/tenants/{id}", Permission::read, get_tenant);
  router.command("PATCH", "/v1/tenants/{id}", Permission::manage_tenants, patch_tenant);
}

}  // namespace admin_api
