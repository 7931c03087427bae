#include "admin-api/onboarding/common.hpp"

namespace admin_api::signup {

Answer<> answer_of(const base::Result<>& result) {
  if (!result) return base::fail(result);
  return {};
}

tl::unexpected<Refusal> refuse_all(const std::vector<base::Error>& errors) {
  std::vector<Fault> faults;
  std::ranges::transform(errors, std::back_inserter(faults), to_fault);
  return tl::unexpected(Refusal(422, std::move(faults)));
}

Registry registry_of(const Change& change) {
  return {change.services.office.tables, change.services.office.persons, change.step};
}

Registry registry_with_errands(Change& change) {
  change.after_commit = [&office = change.services.office] { office.courier->wake(); };
  return registry_of(change);
}

Answer<Account> find_account(const Change& change, AccountId id) {
  const Account* account = change.find(change.services.office.tables.accounts, id);
  if (account == nullptr) return not_found("account");
  change.person = account->person;
  return *account;
}

Account own_account(const Change& change) { return *find_account(change, change.caller.account); }

Account own_account(const View& view) { return view.stored.at<Account>(view.caller.account); }

Dossier dossier_of(const View& view, wallets::CustomerId customer) {
  return view.stored.find<Dossier>({customer}).value_or(Dossier{{customer}});
}

Answer<Method> MethodPath::find(const View& view) const {
  auto found = view.find<Method>(method);
  if (!found || found->customer != customer) return not_found("payment method");
  return *std::move(found);
}

Answer<Method> MethodPath::find(const Change& change) const {
  const Method* found = change.find(change.services.office.tables.methods, method);
  if (found == nullptr || found->customer != customer) return not_found("payment method");
  change.person = found->person;
  return *found;
}

Response attachment(std::string_view media_type, std::string_view name, std::string content) {
  // A browser must never run what an applicant has uploaded.
  return {.headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}\"", name)},
                      {"X-Content-Type-Options", "nosniff"}},
          .content_type = std::string(media_type),
          .body = std::move(content)};
}

}  // namespace admin_api::signup
