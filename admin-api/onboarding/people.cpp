#include "admin-api/onboarding/common.hpp"
#include "onboarding/accounts.hpp"
#include "onboarding/erasure.hpp"

// What is known of a customer: its verifications, its export and its erasure.
namespace admin_api::signup {
namespace {

using wallets::CustomerId;

JsonObject verification_json(const Verification& verification) {
  return {{"by", name_of(verification.by)},
          {"result", name_of(verification.verdict)},
          {"level", verification.level},
          {"reference", Context::show(verification.reference)},
          {"at", Context::show(verification.at)}};
}

JsonArray verifications_json(const Dossier& dossier) {
  JsonArray list;
  for (const Verification& each : dossier.verifications)
    list.insert(list.begin(), verification_json(each));
  return list;
}

/// Anything but a pass can only lower the level.
Command record_verification(Call& call) {
  const auto verdict = call.body.required("result")
                           .one_of({Verdict::pass, Verdict::fail, Verdict::review})
                           .value_or(Verdict::not_run);
  const Field level =
      verdict == Verdict::pass ? call.body.required("level") : call.body.optional("level");
  const Verification asked{
      Verifier::tenant, verdict,
      static_cast<wallets::VerificationLevel>(level.integer(0, wallets::max_verification_level)),
      call.body.optional("reference").label(wallets::Reference::capacity)};
  return [id = call.path_id<CustomerId>(), asked,
          name = call.body.optional("name").parsed(wallets::max_name_bytes, parse_name),
          has_level = static_cast<bool>(level)](Change& change) -> Outcome {
    const Registry registry = registry_with_errands(change);
    const wallets::Customer* customer = change.find(registry.tables.wallets.customers, id);
    if (customer == nullptr) return not_found("customer");
    Verification verification = asked;
    if (asked.verdict != Verdict::pass) {
      verification.level = has_level ? std::min(asked.level, customer->level) : customer->level;
    }
    const auto recorded = record_tenants_result(registry, id, verification, name);
    if (!recorded) return base::fail(recorded);
    return created(verification_json(registry.dossier(id).verifications.back()));
  };
}

Query list_verifications(Call& call) {
  return [id = call.path_id<CustomerId>()](const View& view) -> Outcome {
    if (!view.find<wallets::Customer>(id)) return not_found("customer");
    return only_page(verifications_json(dossier_of(view, id)));
  };
}

std::vector<wallets::WalletId> wallets_of(const View& view, CustomerId customer) {
  std::vector<wallets::WalletId> ids;
  tables::each_member<wallets::CustomerWallet>(view.stored, customer, {}, tables::Order::ascending,
                                               [&](wallets::WalletId id) {
                                                 ids.push_back(id);
                                                 return true;
                                               });
  return ids;
}

Query export_customer(Call& call) {
  return [id = call.path_id<CustomerId>()](const View& view) -> Outcome {
    const auto customer = view.find<wallets::Customer>(id);
    if (!customer) return not_found("customer");
    const auto details = details_of(view.services.office.persons, *customer);
    const Dossier dossier = dossier_of(view, id);
    JsonArray files;
    for (const Dossier::Filed& file : dossier.files) {
      if (customer->erased == base::Instant{})
        files.push_back(file_json(view, view.stored.at<File>(file.id)));
    }
    JsonArray methods;
    for (const MethodId method : dossier.methods)
      methods.push_back(method_json(view, view.stored.at<Method>(method), true));
    JsonArray wallet_ids;
    for (const wallets::WalletId wallet : wallets_of(view, id))
      wallet_ids.push_back(view.show(wallet));
    return ok({{"id", view.show(id)},
               {"tenant_id", view.show(customer->tenant)},
               {"name", Context::show(details.name)},
               {"phone", Context::show(details.phone)},
               {"email", Context::show(details.email)},
               {"erased_at", Context::show(customer->erased)},
               {"account", dossier.account ? Json(application_json(
                                                 view, view.stored.at<Account>(dossier.account)))
                                           : Json()},
               {"verifications", verifications_json(dossier)},
               {"files", std::move(files)},
               {"payment_methods", std::move(methods)},
               {"wallet_ids", std::move(wallet_ids)}});
  };
}

Preparation erase_person(Call& call) {
  return [id = call.path_id<CustomerId>(),
          reason = call.body.required("reason").label(wallets::max_description_bytes)](
             const View& view) -> Answer<Command> {
    if (!view.find<wallets::Customer>(id)) return not_found("customer");
    return Command([id, reason, held = wallets_of(view, id)](Change& change) -> Outcome {
      const Registry registry = registry_with_errands(change);
      const auto erased = erase_customer(registry, id, held);
      if (!erased) return base::fail(erased);
      change.reason = reason;
      const wallets::Customer* customer = change.find(registry.tables.wallets.customers, id);
      return ok({{"id", change.show(id)},
                 {"tenant_id", change.show(customer->tenant)},
                 {"erased_at", Context::show(customer->erased)}});
    });
  };
}

}  // namespace

void add_people_routes(Router& router) {
  router.command("POST", "/v1/customers/{id}/verifications", Permission::manage_products,
                 record_verification);
  router.query("GET", "/v1/customers/{id}/verifications", Permission::read_customer,
               list_verifications);
  router.query("GET", "/v1/customers/{id}/export", Permission::read_documents, export_customer);
  router.prepared("POST", "/v1/customers/{id}/erase", Permission::erase_people, erase_person)
      .needs_second_operator = true;
}

}  // namespace admin_api::signup
