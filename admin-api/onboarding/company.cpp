#include "onboarding/company.hpp"

#include "admin-api/onboarding/common.hpp"
#include "onboarding/accounts.hpp"

namespace admin_api::signup {
namespace {

Command initialize(Call& /*call*/) {
  return [](Change& change) -> Outcome {
    Account account = own_account(change);
    if (account.review == Review::not_started) {
      account.review = Review::draft;
      registry_of(change).put(account);
    }
    return ok(application_json(change, account));
  };
}

Query get_details(Call& /*call*/) {
  return [](const View& view) {
    return ok(details_json(application_of(view.services.office.persons, own_account(view)).draft));
  };
}

/// What is left out stays as it is, and null or "" clears a field.
Command put_details(Call& call) {
  std::vector<std::pair<Detail, std::string>> changes;
  for (const DetailRule& rule : detail_rules()) {
    const Field group = call.body.optional(rule.group);
    const Field field = group.optional(rule.name);
    if (!group.mentions(rule.name)) continue;
    changes.emplace_back(rule.detail,
                         field.is_blank() ? "" : field.parsed(max_field_bytes, rule.parse));
  }
  const Field contact = call.body.optional("contact");
  return [changes = std::move(changes), says_who = contact.mentions("is_representative"),
          is_representative =
              contact.optional("is_representative").boolean()](Change& change) -> Outcome {
    const Registry registry = registry_of(change);
    Account account = own_account(change);
    Details draft = application_of(registry.persons, account).draft;
    for (const auto& [detail, value] : changes) draft.set(detail, value);
    if (says_who) draft.is_representative = is_representative;
    if (const auto saved = save_details(registry, account, draft); !saved) return base::fail(saved);
    return ok(details_json(draft));
  };
}

Command finish(Call& /*call*/) {
  return [](Change& change) -> Outcome {
    const Registry registry = registry_with_errands(change);
    Account account = own_account(change);
    if (const auto unlocked = check_unlocked(account); !unlocked) return base::fail(unlocked);
    const auto faults = faults_of(application_of(registry.persons, account).draft,
                                  registry.dossier(account.customer));
    if (!faults.empty()) return refuse_all(faults);
    const bool has_registry = change.services.office.parties->check(tax_party).has_value();
    if (const auto sent = submit_company(registry, account, has_registry); !sent) {
      return base::fail(sent);
    }
    return ok(application_json(change, account));
  };
}

}  // namespace

void add_company_routes(Router& router) {
  constexpr Permission business = Permission::apply_as_business;
  router.command("POST", "/v1/account/onboarding/initialize", business, initialize);
  router.query("GET", "/v1/account/onboarding/details", business, get_details);
  router.command("PUT", "/v1/account/onboarding/details", business, put_details);
  router.command("POST", "/v1/account/onboarding/finish", business, finish);
}

}  // namespace admin_api::signup
