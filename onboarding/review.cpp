#include "onboarding/review.hpp"

#include "onboarding/accounts.hpp"
#include "onboarding/company.hpp"
#include "onboarding/files.hpp"
#include "onboarding/identity.hpp"

namespace onboarding {

base::Result<> check_in_review(const Account& account, std::uint32_t submission) {
  if (account.review != Review::in_review) {
    return base::fail(
        base::ErrorCode::conflict, "status",
        fmt::format("the account is {}, with no application in review", name_of(account.status)));
  }
  if (submission == 0 || submission == account.submission) return {};
  return base::fail(base::ErrorCode::conflict, "submission",
                    "the applicant has sent another application since");
}

base::Result<> approve(const Registry& registry, const Partners& partners, Account& account) {
  Application application = application_of(registry.persons, account);
  const bool is_company = account.kind == AccountKind::business;
  if (is_company) {
    adopt_details(registry, partners, account, application);
  } else if (auto claimed = claim_identity(registry, account, application.identity); !claimed) {
    return claimed;
  }
  return activate(
      registry, account, application,
      {Verifier::reviewer, Verdict::pass, is_company ? level_of_companies : level_by_selfie});
}

void turn_down(const Registry& registry, Account& account, Review outcome, std::string reason,
               std::vector<Note> notes) {
  const bool rejects = outcome == Review::rejected;
  if (!account.was_approved()) {
    account.status = rejects ? AccountStatus::rejected : AccountStatus::pending;
  }
  account.review = outcome;
  account.was_rejected = account.was_rejected || rejects;
  Application application = application_of(registry.persons, account);
  application.reason = std::move(reason);
  application.notes = std::move(notes);
  registry.put(account, application);
  registry.announce(account, rejects ? EventType::rejected : EventType::changes_requested);
}

bool is_application_field(std::string_view field) {
  const auto is_in = [&](std::string_view group, std::string_view name) {
    return field == fmt::format("{}.{}", group, name);
  };
  return std::ranges::any_of(detail_rules(),
                             [&](const DetailRule& rule) { return field == rule.field(); }) ||
         std::ranges::any_of(file_kinds,
                             [&](FileKind kind) { return is_in("documents", name_of(kind)); }) ||
         std::ranges::any_of(
             std::array{"name", "birth_date", "number", "trade_name", "city", "mcc"},
             [&](const char* name) { return is_in("identity", name); }) ||
         is_in("contact", "is_representative");
}

}  // namespace onboarding
