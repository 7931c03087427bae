#include "admin-api/onboarding/common.hpp"
#include "admin-api/personal.hpp"
#include "admin-api/tables.hpp"
#include "onboarding/company.hpp"
#include "onboarding/files.hpp"

namespace admin_api::signup {
namespace {

JsonObject summary_json(const Context& context, const Account& account,
                        const wallets::Customer& customer) {
  const auto is_set = [](base::Instant instant) { return instant != base::Instant{}; };
  const auto details = personal_data(
      context, customer.id, [&] { return details_of(context.services.office.persons, customer); });
  return {{"id", context.show(account.id)},
          {"tenant_id", context.show(account.tenant)},
          {"kind", name_of(account.kind)},
          {"status", name_of(account.status)},
          {"review", name_of(account.review)},
          {"name", Context::show(details.name)},
          {"customer_id", context.show(account.customer)},
          {"wallet_id", context.show(account.wallet)},
          {"biller_code",
           account.biller_code != 0 ? Json(std::to_string(account.biller_code)) : Json()},
          {"payout_method_id", context.show(account.payout_method)},
          {"verification_level", customer.level},
          {"agent_verification", is_set(account.agent_verified) ? Json("verified")
                                 : is_set(account.agent_asked)  ? Json("requested")
                                                                : Json()},
          {"has_pin", !account.pin.hash.empty()},
          {"submitted_at", Context::show(account.submitted)},
          {"created_at", Context::show(account.created)}};
}

JsonArray notes_json(const std::vector<Note>& notes, std::string_view code) {
  JsonArray list;
  for (const Note& note : notes) {
    list.push_back(JsonObject{{"field", note.field}, {"message", note.message}, {"code", code}});
  }
  return list;
}

Json identity_json(const Identity& identity) {
  if (identity.document == IdKind::none) return {};
  return JsonObject{{"document", identity.document == IdKind::bi ? "bi" : "voter_card"},
                    {"name", identity.facts.name},
                    {"birth_date", identity.facts.birth_date},
                    {"number", identity.facts.number},
                    {"trade_name", Context::show(identity.trade_name)},
                    {"city", Context::show(identity.city)},
                    {"mcc", Context::show(identity.mcc)}};
}

JsonArray missing_json(const Account& account, const Application& application,
                       const Dossier& dossier) {
  JsonArray list;
  if (account.status == AccountStatus::erased) return list;
  const bool is_company = account.kind == AccountKind::business;
  if (!is_company && account.was_approved()) return list;
  for (const base::Error& error :
       is_company ? faults_of(application.draft, dossier) : missing_pictures(dossier)) {
    list.push_back(JsonObject{
        {"field", error.field}, {"message", error.message}, {"code", to_fault(error).code}});
  }
  return list;
}

JsonObject with_application(JsonObject json, const Context& context, const Account& account,
                            const Dossier& dossier) {
  const Application application = application_of(context.services.office.persons, account);
  const bool is_company = account.kind == AccountKind::business;
  JsonArray checks;
  for (const Check& check : application.checks) {
    if (!context.caller.account || !check.name.starts_with("unique_")) {
      checks.push_back(check_json(check));
    }
  }
  JsonObject documents;
  for (const FileKind kind : file_kinds) {
    const FileId file = dossier.latest({kind}).id;
    if (file && account.status != AccountStatus::erased) {
      documents[name_of(kind)] = context.show(file);
    }
  }
  const bool has_approved = is_company && account.was_approved();
  const auto changes =
      has_approved ? changes_to_review(application, dossier) : std::vector<std::string>();
  json["submission"] = account.submission;
  json["first_approved_by"] =
      context.show(TokenId{context.caller.account ? 0 : account.first_approver});
  json["reason"] =
      Context::show(account.status == AccountStatus::suspended ? application.suspension_reason
                                                               : application.reason);
  json["notes"] = notes_json(application.notes, "CHANGES_REQUESTED");
  json["flags"] = notes_json(application.disputes, "VALIDATION_FAILED");
  json["missing"] = missing_json(account, application, dossier);
  json["checks"] = std::move(checks);
  json["documents"] = std::move(documents);
  json["details"] = is_company ? Json(details_json(application.draft)) : Json();
  json["approved_details"] = has_approved ? Json(details_json(application.approved)) : Json();
  json["changes"] = JsonArray(changes.begin(), changes.end());
  json["identity"] = identity_json(application.identity);
  return json;
}

}  // namespace

JsonObject check_json(const Check& check) {
  return {{"name", check.name},
          {"result", name_of(check.verdict)},
          {"comment", Context::show(check.comment)}};
}

JsonObject details_json(const Details& details) {
  JsonObject json;
  for (const DetailRule& rule : detail_rules()) {
    json.emplace(rule.group, JsonObject()).first->value().as_object()[rule.name] =
        Context::show(details[rule.detail]);
  }
  json["contact"].as_object()["is_representative"] = details.is_representative;
  return json;
}

JsonObject account_json(const View& view, const Account& account) {
  return summary_json(view, account, view.stored.at<wallets::Customer>(account.customer));
}

JsonObject account_json(const Change& change, const Account& account) {
  auto& customers = change.services.office.tables.wallets.customers;
  return summary_json(change, account, change.step.at(customers, account.customer));
}

JsonObject application_json(const View& view, const Account& account) {
  return with_application(account_json(view, account), view, account,
                          dossier_of(view, account.customer));
}

JsonObject application_json(const Change& change, const Account& account) {
  return with_application(account_json(change, account), change, account,
                          registry_of(change).dossier(account.customer));
}

}  // namespace admin_api::signup
