#include "admin-api/onboarding/common.hpp"
#include "onboarding/reader_signature.hpp"

namespace admin_api::signup {
namespace {

JsonObject reader_json(const Context& context, const Reader& reader) {
  return {{"id", context.show(reader.id)},
          {"tenant_id", context.show(reader.tenant)},
          {"name", reader.name},
          {"public_key", reader.public_key},
          {"created_at", Context::show(reader.created)},
          {"revoked_at", Context::show(reader.revoked)}};
}

Command enrol_reader(Call& call) {
  constexpr std::size_t max_key_bytes = 4096;
  const Field key = call.body.required("public_key");
  const auto pem = parse_reader_key(key.lines(max_key_bytes));
  if (key && !pem) key.refuse(pem.error().message, "INVALID_FORMAT");
  const Reader asked{.name = call.body.required("name").label(max_field_bytes),
                     .public_key = pem.value_or("")};
  return [asked, slug = call.body.optional("tenant_id").slug()](Change& change) -> Outcome {
    const auto tenant = change.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    auto& readers = change.services.office.tables.readers;
    Reader reader = asked;
    reader.id = change.step.next_id(readers);
    reader.tenant = *tenant;
    reader.created = change.step.now();
    change.step.put(readers, reader);
    return created(reader_json(change, reader));
  };
}

Command revoke_reader(Call& call) {
  return [id = call.path_id<ReaderId>()](Change& change) -> Outcome {
    auto& readers = change.services.office.tables.readers;
    const Reader* found = change.find(readers, id);
    if (found == nullptr) return not_found("reader");
    Reader reader = *found;
    if (reader.revoked == base::Instant{}) reader.revoked = change.step.now();
    change.step.put(readers, reader);
    return ok(reader_json(change, reader));
  };
}

Query list_readers(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const Reader& reader) { return reader_json(view, reader); };
    return Listing<Reader>(view, paging, show).all();
  };
}

}  // namespace

void add_reader_routes(Router& router) {
  router.command("POST", "/v1/readers", Permission::manage_products, enrol_reader);
  router.query("GET", "/v1/readers", Permission::read, list_readers);
  router.command("POST", "/v1/readers/{id}/revoke", Permission::manage_products, revoke_reader);
}

}  // namespace admin_api::signup
