#include "onboarding/company.hpp"

#include "onboarding/accounts.hpp"
#include "onboarding/methods.hpp"

namespace onboarding {
namespace {

void name_the_customer(const Registry& registry, const Account& account, const Details& details) {
  registry.set_details(account.customer,
                       {details.name(), details[Detail::phone], details[Detail::email]});
}

hsm::Digest nuit_claim(const Registry& registry, const Account& account, const Details& details) {
  return claim_of(registry.persons.keys,
                  {"nuit", std::to_string(account.tenant.number), details.nuit()});
}

Check check_nuit(const Registry& registry, const Account& account, const Details& details) {
  const hsm::Digest claim = nuit_claim(registry, account, details);
  if (const AccountId other = registry.claimant(claim); other && other != account.id) {
    return {"unique_nuit", Verdict::review, "another merchant has been approved with this NUIT"};
  }
  if (!registry.is_tainted(claim)) return {"unique_nuit", Verdict::pass};
  return {"unique_nuit", Verdict::review,
          "a merchant with this NUIT was erased while it was suspended"};
}

const std::string& payee_name(const Details& details) {
  return details[Detail::account_holder].empty() ? details.name() : details[Detail::account_holder];
}

}  // namespace

base::Result<> save_details(const Registry& registry, Account& account, const Details& draft) {
  if (auto unlocked = check_unlocked(account); !unlocked) return unlocked;
  Application application = application_of(registry.persons, account);
  application.draft = draft;
  if (account.review == Review::not_started) account.review = Review::draft;
  if (account.was_approved()) {
    if (draft[Detail::phone].empty() && draft[Detail::email].empty()) {
      return base::fail(base::ErrorCode::required, "contact.phone",
                        "a phone or an email is required");
    }
    for (const DetailRule& rule : detail_rules()) {
      if (!rule.is_reviewed) application.approved.set(rule.detail, draft[rule.detail]);
    }
    if (draft.reviewed_changes_from(application.approved).empty()) {
      account.review = Review::approved;
    } else if (account.review == Review::approved) {
      account.review = Review::draft;
    }
  }
  name_the_customer(registry, account, account.was_approved() ? application.approved : draft);
  registry.put(account, application);
  return {};
}

std::vector<FileKind> required_documents(const Details& details) {
  using enum FileKind;
  std::vector kinds{alvara, business_registration, tax_certificate, bank_statement, selfie};
  if (!details.vat_number().empty()) kinds.push_back(vat_registration);
  if (details.is_representative) kinds.push_back(power_of_attorney);
  return kinds;
}

std::vector<base::Error> faults_of(const Details& details, const Dossier& dossier) {
  std::vector<base::Error> faults = details.faults();
  for (const FileKind kind : required_documents(details)) {
    if (dossier.latest({kind}).id) continue;
    faults.push_back({base::ErrorCode::required, fmt::format("documents.{}", name_of(kind)),
                      "is required; upload it to /v1/files"});
  }
  return faults;
}

std::vector<std::string> changes_to_review(const Application& application, const Dossier& dossier) {
  std::vector<std::string> changes = application.draft.reviewed_changes_from(application.approved);
  for (std::size_t place = application.approved_files; place < dossier.files.size(); ++place) {
    const auto& [id, kind] = dossier.files[place];
    if (kind != FileKind::bank_proof && dossier.latest({kind}).id == id) {
      changes.push_back(fmt::format("documents.{}", name_of(kind)));
    }
  }
  return changes;
}

base::Result<> submit_company(const Registry& registry, Account& account, bool has_tax_registry) {
  if (auto unlocked = check_unlocked(account); !unlocked) return unlocked;
  Application application = application_of(registry.persons, account);
  if (account.review == Review::approved &&
      changes_to_review(application, registry.dossier(account.customer)).empty()) {
    return base::fail(base::ErrorCode::conflict, "status",
                      "nothing that needs a review has changed since the approval");
  }
  application.disputes.clear();
  application.checks = {check_nuit(registry, account, application.draft),
                        {std::string(tax_check_name), Verdict::not_run,
                         has_tax_registry ? "it has not answered yet" : "no provider is set up"}};
  const FileId selfie = registry.dossier(account.customer).latest({FileKind::selfie}).id;
  if (registry.step.at(registry.tables.files, selfie).type == FileType::pdf) {
    application.checks.push_back({"selfie", Verdict::review,
                                  "a PDF cannot be compared with a face that approves a payment"});
  }
  send_to_review(registry, account, application);
  if (has_tax_registry) {
    registry.step.put(registry.tables.errands,
                      Errand{{ErrandKind::tax_check, account.id.number}, std::string(tax_party)});
  }
  return {};
}

void note_tax_answer(const Registry& registry, AccountId id, std::uint32_t submission,
                     const std::optional<std::vector<Note>>& disputes) {
  Account account = registry.step.at(registry.tables.accounts, id);
  if (account.submission != submission) return;
  registry.end_errand({ErrandKind::tax_check, id.number});
  if (!disputes || account.status == AccountStatus::erased) return;
  Application application = application_of(registry.persons, account);
  application.disputes = *disputes;
  for (Note& dispute : application.disputes) dispute.field.insert(0, "business_details.");
  application.set_check(
      {std::string(tax_check_name), disputes->empty() ? Verdict::pass : Verdict::fail});
  registry.put(account, application);
  if (!disputes->empty()) registry.announce(account, EventType::flagged);
}

void adopt_details(const Registry& registry, const Partners& partners, Account& account,
                   Application& application) {
  const Details& draft = application.draft;
  const std::string& nib = draft[Detail::nib];
  if (nib != application.approved[Detail::nib] ||
      payee_name(draft) != payee_name(application.approved)) {
    replace_payout_account(registry, account, partners.bank_of(nib),
                           {.values = {{"nib", nib}}, .holder = payee_name(draft)});
  }
  // A company may have several accounts, and the reviewer has been told of that.
  static_cast<void>(registry.claim(account, nuit_claim(registry, account, draft)));
  application.approved = draft;
  name_the_customer(registry, account, draft);
}

}  // namespace onboarding
