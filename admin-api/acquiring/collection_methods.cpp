#include "admin-api/acquiring/common.hpp"
#include "onboarding/accounts.hpp"

namespace admin_api::takings {
namespace {

using onboarding::CollectionMethod;
using onboarding::CollectionType;

JsonObject collection_method_json(const Context& context, const CollectionMethod& method,
                                  const Merchant& merchant) {
  const bool has_entity = method.type == CollectionType::erv && merchant.entity != 0;
  return {{"id", context.show(method.id)},
          {"type", name_of(method.type)},
          {"biller_code", std::to_string(method.biller_code)},
          {"entity", has_entity ? Json(std::to_string(merchant.entity)) : Json()},
          {"created_at", Context::show(method.created)}};
}

Command create_collection_method(Call& call) {
  using enum CollectionType;
  return [type = call.body.required("type").one_of({erv, interbank}).value_or(none)](
             Change& change) -> Outcome {
    const auto found = find_merchant(change, change.caller.account);
    if (!found) return base::fail(found);
    const auto merchant =
        type == erv ? give_entity(change.services.acquiring, *found, 0, {}, change.step) : *found;
    if (!merchant) return base::fail(merchant);
    return created(collection_method_json(
        change,
        add_collection_method(signup::registry_of(change), signup::own_account(change), type),
        *merchant));
  };
}

Query list_collection_methods(Call& call) {
  return [paging = Paging(call)](const View& view) {
    const Merchant merchant =
        view.stored.find<Merchant>({view.caller.customer}).value_or(Merchant{});
    const auto show = [&](const CollectionMethod& method) {
      return collection_method_json(view, method, merchant);
    };
    return Listing<CollectionMethod>(view, paging, show)
        .among(signup::dossier_of(view, view.caller.customer).collection_methods);
  };
}

Command record_entity(Call& call) {
  const Field typed = call.body.required("entity");
  const std::uint64_t entity = base::parse_digits(typed.text(16)).value_or(0);
  if (typed && (entity < erv::first_entity || entity > erv::last_entity))
    typed.refuse("must be five digits, from 10000", "INVALID_FORMAT");
  const auto form = call.body.optional("form")
                        .one_of({erv::Form::fixed_amount, erv::Form::open_amount})
                        .value_or(erv::Form{});
  return [account = read_account(call, call.body), entity = static_cast<std::uint32_t>(entity),
          form](Change& change) -> Outcome {
    const auto found = find_merchant(change, account);
    if (!found) return base::fail(found);
    if (const auto given =
            give_entity(change.services.acquiring, *found, entity, form, change.step);
        !given)
      return base::fail(given);
    change.target = change.services.ids.format(account);
    return created({{"account_id", change.show(account)},
                    {"entity", std::to_string(entity)},
                    {"form", name_of(form)}});
  };
}

}  // namespace

void add_collection_method_routes(Router& router) {
  router.command("POST", "/v1/collection-methods", Permission::collect, create_collection_method);
  router.query("GET", "/v1/collection-methods", Permission::use_account, list_collection_methods);
  router.command("POST", "/v1/erv-entities", Permission::operate, record_entity);
}

}  // namespace admin_api::takings
