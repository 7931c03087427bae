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
          {"created_at", Context::show(tenant.created)}};
}

Command create_tenant(Call& call) {
  return [slug = call.body.required("id").slug(),
          name = call.body.required("name").label(wallets::max_name_bytes)](
             Change& change) -> Outcome {
    wallets::Tables& tables = change.services.issuing.wallets;
    const auto id = wallets::create_tenant(tables, slug, name, change.step);
    if (!id) return base::fail(id);
    return created(tenant_json(tables.tenants.at(*id)));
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
}

}  // namespace admin_api
