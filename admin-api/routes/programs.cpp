#include <algorithm>

#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using issuing::CategoryRange;
using issuing::HoldPolicy;
using issuing::Program;

JsonObject policy_json(const HoldPolicy& holds) {
  JsonArray categories;
  for (const CategoryRange range : holds.long_categories) {
    categories.push_back(JsonObject{{"first", range.first}, {"last", range.last}});
  }
  JsonArray fuel;
  for (const base::Money money : holds.fuel_holds) fuel.push_back(Context::show(money));
  return {{"days", holds.days},
          {"ecommerce_days", holds.ecommerce_days},
          {"refund_days", holds.refund_days},
          {"long_days", holds.long_days},
          {"long_categories", std::move(categories)},
          {"fuel_holds", std::move(fuel)}};
}

JsonObject program_json(const Context& context, const Program& program) {
  return {{"id", program.slug.view()},
          {"tenant_id", context.show(program.tenant)},
          {"name", program.name},
          {"holds", policy_json(program.holds)},
          {"created_at", Context::show(program.created)}};
}

std::optional<int> read_days(const Field& field) {
  if (!field) return std::nullopt;
  return static_cast<int>(field.integer(1, HoldPolicy::max_days));
}

std::optional<std::vector<CategoryRange>> read_categories(const Field& list) {
  constexpr std::int64_t max_category = 9999;
  if (!list) return std::nullopt;
  std::vector<CategoryRange> ranges;
  for (const Field& item : list.items(HoldPolicy::max_list_items)) {
    const std::int64_t first = item.required("first").integer(0, max_category);
    const std::int64_t last = item.required("last").integer(first, max_category);
    ranges.push_back({static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(last)});
  }
  return ranges;
}

std::optional<std::vector<base::Money>> read_fuel_holds(const Field& list) {
  if (!list) return std::nullopt;
  std::vector<base::Money> holds;
  for (const Field& item : list.items(HoldPolicy::max_list_items)) {
    const Field currency = item.required("currency");
    const base::Money hold{item.required("amount").amount(), currency.currency()};
    if (std::ranges::count(holds, hold.currency, &base::Money::currency) > 0) {
      currency.refuse("is in the list twice");
    }
    holds.push_back(hold);
  }
  return holds;
}

/// The parts of a hold policy that a request gave.
struct PolicyPatch {
  explicit PolicyPatch(const Field& holds)
      : days(read_days(holds.optional("days"))),
        ecommerce_days(read_days(holds.optional("ecommerce_days"))),
        refund_days(read_days(holds.optional("refund_days"))),
        long_days(read_days(holds.optional("long_days"))),
        long_categories(read_categories(holds.optional("long_categories"))),
        fuel_holds(read_fuel_holds(holds.optional("fuel_holds"))) {}

  [[nodiscard]] HoldPolicy over(const HoldPolicy& old) const {
    return {.days = days.value_or(old.days),
            .ecommerce_days = ecommerce_days.value_or(old.ecommerce_days),
            .refund_days = refund_days.value_or(old.refund_days),
            .long_days = long_days.value_or(old.long_days),
            .long_categories = long_categories.value_or(old.long_categories),
            .fuel_holds = fuel_holds.value_or(old.fuel_holds)};
  }

  std::optional<int> days;
  std::optional<int> ecommerce_days;
  std::optional<int> refund_days;
  std::optional<int> long_days;
  std::optional<std::vector<CategoryRange>> long_categories;
  std::optional<std::vector<base::Money>> fuel_holds;
};

Command create_program(Call& call) {
  return
      [slug = call.body.required("id").slug(), tenant_slug = call.body.optional("tenant_id").slug(),
       name = call.body.required("name").label(wallets::max_name_bytes),
       holds = PolicyPatch(call.body.optional("holds")).over({})](Change& change) -> Outcome {
        issuing::Tables& tables = change.services.issuing;
        const auto tenant = change.tenant_or_default(tenant_slug);
        if (!tenant) return base::fail(tenant);
        const auto id = issuing::create_program(
            tables, slug, {.tenant = *tenant, .name = name, .holds = holds}, change.step);
        if (!id) return base::fail(id);
        return created(program_json(change, tables.programs.at(*id)));
      };
}

Command patch_program(Call& call) {
  return [slug = call.path(), name = call.body.optional("name").label(wallets::max_name_bytes),
          holds = PolicyPatch(call.body.optional("holds"))](Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    const Program* found = base::is_slug(slug) ? issuing::find_program(tables, slug) : nullptr;
    if (found == nullptr || !change.caller.sees(found->tenant)) return not_found("program");
    change.target = found->slug.view();
    Program program = *found;
    if (!name.empty()) program.name = name;
    program.holds = holds.over(program.holds);
    const auto updated = issuing::update_program(tables, program, change.step);
    if (!updated) return base::fail(updated);
    return ok(program_json(change, tables.programs.at(program.id)));
  };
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
  router.command("POST", "/v1/programs", Permission::manage_programs, create_program);
  router.query("GET", "/v1/programs", Permission::read, list_programs);
  router.query("GET", "/v1/programs/{id}", Permission::read, get_program);
  router.command("PATCH", "/v1/programs/{id}", Permission::manage_programs, patch_program);
}

}  // namespace admin_api
