#include "onboarding/identity.hpp"

#include "onboarding/accounts.hpp"
#include "onboarding/identifiers.hpp"

namespace onboarding {
namespace {

hsm::Digest identity_claim(const Registry& registry, const Account& account, std::string_view sort,
                           std::string_view value) {
  return claim_of(registry.persons.keys,
                  {sort, std::to_string(account.tenant.number), name_of(account.kind), value});
}

hsm::Digest number_claim(const Registry& registry, const Account& account,
                         const Identity& identity) {
  // By its shape, since the applicant may call a BI a voter's card.
  const IdKind kind = parse_bi(identity.facts.number) ? IdKind::bi : IdKind::voter_card;
  return identity_claim(registry, account, kind == IdKind::bi ? "bi" : "voter",
                        comparable_number(kind, identity.facts.number));
}

/// It finds someone who comes back with their other card, but two people may share it.
hsm::Digest person_claim(const Registry& registry, const Account& account,
                         const Identity& identity) {
  return identity_claim(registry, account, "person",
                        identity.facts.birth_date + comparable_name(identity.facts.name));
}

Check check_uniqueness(const Registry& registry, const Account& account, const Identity& identity) {
  const hsm::Digest number = number_claim(registry, account, identity);
  const hsm::Digest person = person_claim(registry, account, identity);
  if (registry.claimant(number)) return {"unique_id", Verdict::fail, "another account has this ID"};
  if (registry.claimant(person)) {
    return {"unique_id", Verdict::review, "another account has this name and birth date"};
  }
  if (registry.is_tainted(number) || registry.is_tainted(person)) {
    return {"unique_id", Verdict::review,
            "this person's account was erased while it was suspended"};
  }
  return {"unique_id", Verdict::pass};
}

Check check_age(const Identity& identity, base::Instant now) {
  const base::Date today = std::chrono::floor<std::chrono::days>(now);
  if (has_reached(least_age, identity.facts.birth_date, today)) return {"age", Verdict::pass};
  return {"age", Verdict::review, fmt::format("is under {}", least_age.count())};
}

}  // namespace

base::Result<> take_examination(const Registry& registry, wallets::CustomerId customer) {
  Dossier dossier = registry.dossier(customer);
  if (!dossier.examinations.take(examinations_per_day, std::chrono::days(1), registry.now())) {
    return base::fail(base::ErrorCode::limit_exceeded, "",
                      fmt::format("an account has at most {} readings and challenges a day",
                                  examinations_per_day));
  }
  registry.step.put(registry.tables.dossiers, dossier);
  return {};
}

base::Result<> check_signing_up(const Account& account) {
  return account.was_approved() ? wrong_status(account) : check_unlocked(account);
}

base::Result<> submit_identity(const Registry& registry, Account& account,
                               const Examined& examined) {
  if (auto open = check_signing_up(account); !open) return open;
  const Dossier dossier = registry.dossier(account.customer);
  if (dossier.identity_card().id != examined.document ||
      dossier.latest({FileKind::selfie}).id != examined.selfie) {
    return base::fail(base::ErrorCode::conflict, "documents",
                      "a picture was replaced while it was being checked; send this again");
  }
  const Identity& identity = examined.identity;
  Application application = application_of(registry.persons, account);
  application.identity = identity;
  application.checks = {
      examined.reading, examined.face_match,
      application.live_selfie == examined.selfie
          ? application.liveness
          : Check{"liveness", Verdict::not_run, "the selfie did not come from a challenge"},
      check_uniqueness(registry, account, identity), check_age(identity, registry.now())};
  if (account.was_rejected) {
    application.checks.push_back({"history", Verdict::review, "a reviewer has rejected it before"});
  }
  wallets::PersonalDetails details = details_of(
      registry.persons, registry.step.at(registry.tables.wallets.customers, account.customer));
  details.name = identity.facts.name;
  registry.set_details(account.customer, details);

  const auto passes = [](const Check& check) { return check.verdict == Verdict::pass; };
  if (!std::ranges::all_of(application.checks, passes)) {
    send_to_review(registry, account, application);
    return {};
  }
  return claim_identity(registry, account, identity).and_then([&] {
    return activate(registry, account, application,
                    {Verifier::checks, Verdict::pass, level_by_selfie});
  });
}

base::Result<> claim_identity(const Registry& registry, Account& account,
                              const Identity& identity) {
  if (!registry.claim(account, number_claim(registry, account, identity))) {
    return base::fail(base::ErrorCode::conflict, "identity.number",
                      "another account has been activated with this ID");
  }
  static_cast<void>(registry.claim(account, person_claim(registry, account, identity)));
  return {};
}

}  // namespace onboarding
