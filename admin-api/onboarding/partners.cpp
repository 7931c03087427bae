#include "admin-api/onboarding/common.hpp"

namespace admin_api::signup {
namespace {

JsonObject partner_json(const Office& office, const Partner& partner) {
  JsonArray methods;
  for (const Form& form : partner.forms) {
    JsonArray fields;
    for (const FormField& field : form.fields) {
      fields.push_back(
          JsonObject{{"name", field.name},
                     {"label", JsonObject{{"en", field.label}, {"pt", field.label_pt}}},
                     {"pattern", field.pattern},
                     {"min_length", field.min_length},
                     {"max_length", field.max_length},
                     {"required", field.is_required}});
    }
    methods.push_back(JsonObject{{"type", name_of(form.type)}, {"fields", std::move(fields)}});
  }
  return {{"id", partner.id},
          {"name", partner.name},
          {"available", office.parties->check(partner.id).has_value()},
          {"methods", std::move(methods)}};
}

Response list_partners(Call& call) {
  const Office& office = call.services.office;
  JsonArray data;
  for (const Partner& partner : office.partners->all())
    data.push_back(partner_json(office, partner));
  return to_response(only_page(std::move(data)));
}

Response get_partner(Call& call) {
  const Office& office = call.services.office;
  const Partner* partner = office.partners->find(call.path());
  return to_response(partner != nullptr ? ok(partner_json(office, *partner))
                                        : not_found("partner"));
}

}  // namespace

void add_partner_routes(Router& router) {
  router.at_once("/v1/partners", Permission::any_token, list_partners);
  router.at_once("/v1/partners/{id}", Permission::any_token, get_partner);
}

}  // namespace admin_api::signup
