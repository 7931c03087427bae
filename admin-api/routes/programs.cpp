#include <fmt/core.h>

#include "admin-api/page.hpp"
#include "admin-api/routes/program_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using issuing::Program;

/// Keys are never removed and never change their usage, so the command has nothing to confirm.
base::Result<> check_key(const View& view, const NamedKey& named) {
  const auto key = view.stored.find<hsm::Key>(named.name);
  const auto refuse = [&](std::string why) {
    return base::fail(base::ErrorCode::invalid_value, named.field, std::move(why));
  };
  const hsm::Key::Version* current = key ? key->current() : nullptr;
  if (!key || current == nullptr) return refuse("there is no such key in use");
  if (key->usage != named.usage) {
    return refuse(fmt::format("must name a key of usage {}, not {}", name_of(named.usage),
                              name_of(key->usage)));
  }
  if (named.usage != hsm::KeyUsage::pin && current->key.algorithm != hsm::Algorithm::tdes) {
    return refuse("must name a TDES key");
  }
  return {};
}

/// A tenant that chose its own keys or numbers could compute another issuer's CVVs and PINs.
Preparation once_allowed(const ProgramPatch& patch, Command command) {
  return [guarded = patch.guarded_field(), keys = patch.keys(),
          command = std::move(command)](const View& view) -> base::Result<Command, Refusal> {
    if (!guarded.empty() && !view.caller.may(Permission::manage_keys)) {
      return refuse(403, "FORBIDDEN", guarded, "this needs the permission manage_keys");
    }
    std::vector<Fault> faults;
    for (const NamedKey& key : keys) {
      if (const auto fits = check_key(view, key); !fits) faults.push_back(to_fault(fits.error()));
    }
    if (!faults.empty()) return tl::unexpected(Refusal(422, std::move(faults)));
    return command;
  };
}

Preparation create_program(Call& call) {
  const ProgramPatch patch(call.body);
  return once_allowed(
      patch,
      [patch, slug = call.body.required("id").slug(),
       tenant_slug = call.body.optional("tenant_id").slug(),
       name =
           call.body.required("name").label(wallets::max_name_bytes)](Change& change) -> Outcome {
        issuing::Tables& tables = change.services.issuing;
        const auto tenant = change.tenant_or_default(tenant_slug);
        if (!tenant) return base::fail(tenant);
        const Program fresh{
            .tenant = *tenant, .name = name, .security = issuing::SecurityPolicy::strict()};
        const auto id = issuing::create_program(tables, slug, patch.over(fresh), change.step);
        if (!id) return base::fail(id);
        return created(program_json(change, tables.programs.at(*id)));
      });
}

Preparation patch_program(Call& call) {
  const ProgramPatch patch(call.body);
  return once_allowed(
      patch,
      [patch, slug = call.path(), name = call.body.optional("name").label(wallets::max_name_bytes)](
          Change& change) -> Outcome {
        issuing::Tables& tables = change.services.issuing;
        const Program* found = issuing::find_program(tables, slug);
        if (found == nullptr || !change.caller.sees(found->tenant)) return not_found("program");
        change.target = found->slug.view();
        Program program = patch.over(*found);
        if (!name.empty()) program.name = name;
        const auto updated = issuing::update_program(tables, program, change.step);
        if (!updated) return base::fail(updated);
        return ok(program_json(change, tables.programs.at(program.id)));
      });
}

Query list_programs(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const Program& program) { return program_json(view, program); };
    return Listing<Program>(view, paging, show).all();
  };
}

Query get_program(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    if (!base::is_slug(slug)) return not_found("program");
    const auto named = view.stored.find<issuing::ProgramBySlug>(std::string_view(slug));
    const auto program = named ? view.find<Program>(named->program) : std::nullopt;
    if (!program) return not_found("program");
    return ok(program_json(view, *program));
  };
}

}  // namespace

void add_program_routes(Router& router) {
  router.prepared("POST", "/v1/programs", Permission::manage_programs, create_program);
  router.query("GET", "/v1/programs", Permission::read, list_programs);
  router.query("GET", "/v1/programs/{id}", Permission::read, get_program);
  router.prepared("PATCH", "/v1/programs/{id}", Permission::manage_programs, patch_program);
}

}  // namespace admin_api
