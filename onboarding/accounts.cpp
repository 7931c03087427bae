#include "onboarding/accounts.hpp"

#include "base/pan.hpp"

namespace onboarding {
namespace {

/// Aviso 7/GBM/2024, in centavos. The high value is ours.
std::vector<wallets::Limits> mozambican_limits(bool for_merchants) {
  const std::int64_t high_value = for_merchants ? 5'000'000 : 0;
  return {{level_by_selfie, 20'000'000, 4'000'000, 20'000'000, 50'000'000},
          {level_by_agent, 50'000'000, 7'500'000, 50'000'000, 0, high_value},
          {level_of_companies, 300'000'000, 0, 300'000'000, 0, high_value},
          {.level = level_of_companies + 1, .high_value = high_value}};
}

base::Result<wallets::WalletTypeId> wallet_type_for(const Registry& registry,
                                                    const Account& account) {
  Policy policy = registry.policy(account.tenant);
  wallets::WalletTypeId& type = account.is_merchant() ? policy.merchant_type : policy.customer_type;
  if (type) return type;
  return put_wallet_type(registry.tables.wallets,
                         {.tenant = account.tenant,
                          .name = account.is_merchant() ? "Merchants" : "Customers",
                          .currency = base::Currency::mzn,
                          .limits = mozambican_limits(account.is_merchant())},
                         registry.step)
      .map([&](wallets::WalletTypeId made) {
        type = made;
        registry.step.put(registry.tables.policies, policy);
        return made;
      });
}

/// Ten digits, the last by Luhn. Not a count, since a restore would then give a code that is on one
/// merchant's sticker to another.
void assign_biller_code(const Registry& registry, Account& account) {
  for (std::uint64_t attempt = 1; account.biller_code == 0; ++attempt) {
    const hsm::Digest drawn =
        claim_of(registry.persons.keys,
                 {"draw", std::to_string(account.id.number), std::to_string(attempt)});
    std::uint64_t number = 0;
    for (const char byte : drawn) number = number << 8U | static_cast<std::uint8_t>(byte);
    std::string code = std::to_string(100'000'000 + number % 900'000'000);
    code += base::luhn_check_digit(code);
    const Claim claim{biller_claim(registry.persons.keys, code), account.id};
    if (registry.claimant(claim.id)) continue;
    // It is not among the account's own claims, so not even an erasure frees it.
    registry.step.put(registry.tables.claims, claim);
    account.biller_code = std::stoull(code);
  }
}

base::Result<> open_for_business(const Registry& registry, Account& account) {
  wallets::Tables& money = registry.tables.wallets;
  const auto wallet = wallet_type_for(registry, account).and_then([&](wallets::WalletTypeId type) {
    return open_wallet(money,
                       {.tenant = account.tenant,
                        .currency = money.wallet_types.at(type).currency,
                        .customer = account.customer,
                        .type = type,
                        .is_merchants = account.is_merchant()},
                       registry.step);
  });
  if (!wallet) return base::fail(wallet);
  account.wallet = *wallet;
  account.status = AccountStatus::active;
  if (account.is_merchant()) assign_biller_code(registry, account);
  set_customer_active(money, account.customer, true, registry.step);
  return {};
}

}  // namespace

hsm::Digest biller_claim(const hsm::Keyring& keys, std::string_view code) {
  return claim_of(keys, {"biller", code});
}

Account open_account(const Registry& registry, base::TenantId tenant, AccountKind kind,
                     const hsm::Digest& login, const std::string& phone) {
  auto& [tables, persons, step] = registry;
  if (const AccountId known = registry.claimant(login)) return step.at(tables.accounts, known);
  Account account{.id = step.next_id(tables.accounts),
                  .tenant = tenant,
                  .kind = kind,
                  .person = persons.add(tables.keys, step),
                  .created = step.now()};
  const wallets::NewCustomer customer{
      .tenant = tenant,
      .details = wallets::seal(persons, account.person, {.phone = phone}),
      .person = account.person};
  account.customer = create_customer(tables.wallets, customer, step).value();
  set_customer_active(tables.wallets, account.customer, false, step);
  step.put(tables.dossiers, Dossier{{account.customer}, account.id});
  static_cast<void>(registry.claim(account, login));
  registry.put(account);
  return account;
}

base::Result<> check_unlocked(const Account& account) {
  if (account.status == AccountStatus::suspended || account.status == AccountStatus::erased) {
    return wrong_status(account);
  }
  if (account.review != Review::in_review) return {};
  return base::fail(base::ErrorCode::conflict, "status",
                    "the application is locked while it is in review");
}

void send_to_review(const Registry& registry, Account& account, Application& application) {
  if (!account.was_approved()) account.status = AccountStatus::pending_review;
  account.review = Review::in_review;
  account.submitted = registry.now();
  account.first_approver = 0;
  ++account.submission;
  application.notes.clear();
  application.reason.clear();
  registry.put(account, application);
  registry.announce(account, EventType::submitted);
}

base::Result<> activate(const Registry& registry, Account& account, Application& application,
                        Verification verification) {
  if (!account.was_approved()) {
    if (auto opened = open_for_business(registry, account); !opened) return opened;
  }
  account.review = Review::approved;
  application.notes.clear();
  application.reason.clear();
  const Dossier dossier = registry.dossier(account.customer);
  application.approved_files = dossier.files.size();
  // Only a selfie that was judged may later approve a payment.
  if (verification.by != Verifier::tenant) {
    application.enrolled_selfie = dossier.latest({FileKind::selfie}).id;
  }
  verification.level =
      std::max(verification.level,
               registry.step.at(registry.tables.wallets.customers, account.customer).level);
  registry.record(account.customer, std::move(verification));
  registry.put(account, application);
  registry.announce(account, EventType::approved);
  return {};
}

base::Result<> set_suspension(const Registry& registry, Account& account,
                              const std::string& reason) {
  const bool reinstates = reason.empty();
  if (account.status != (reinstates ? AccountStatus::suspended : AccountStatus::active)) {
    return wrong_status(account);
  }
  account.status = reinstates ? AccountStatus::active : AccountStatus::suspended;
  Application application = application_of(registry.persons, account);
  application.suspension_reason = reason;
  registry.put(account, application);
  set_customer_active(registry.tables.wallets, account.customer, reinstates, registry.step);
  registry.announce(account, reinstates ? EventType::reinstated : EventType::suspended);
  return {};
}

void ask_to_visit_agent(const Registry& registry, wallets::CustomerId customer) {
  constexpr std::chrono::days pause{30};
  auto& [tables, persons, step] = registry;
  step.erase(tables.wallets.near_limits, tables::About<wallets::CustomerId>{customer});
  Account account = step.at(tables.accounts, registry.dossier(customer).account);
  if (account.status != AccountStatus::active || step.now() < account.agent_asked + pause ||
      step.at(tables.wallets.customers, customer).level >= level_by_agent) {
    return;
  }
  account.agent_asked = step.now();
  registry.put(account);
  registry.announce(account, EventType::agent_verification_requested);
}

base::Result<> record_tenants_result(const Registry& registry, wallets::CustomerId customer,
                                     const Verification& verification, const std::string& name) {
  const auto kept = registry.keyed_customer(customer);
  if (!kept) return base::fail(kept);
  const AccountId id = registry.dossier(customer).account;
  Account account = id ? registry.step.at(registry.tables.accounts, id) : Account{};
  if (id && account.is_merchant()) {
    return base::fail(base::ErrorCode::conflict, "id",
                      "this is a merchant, whom a reviewer or an agent verifies");
  }
  wallets::PersonalDetails details = details_of(registry.persons, *kept);
  if (!name.empty()) {
    details.name = name;
    registry.set_details(customer, details);
  }
  if (!id || verification.verdict != Verdict::pass || account.was_approved()) {
    registry.record(customer, verification);
    return {};
  }
  if (details.name.empty()) {
    return base::fail(base::ErrorCode::required, "name",
                      "is required, since the customer has none");
  }
  Application application = application_of(registry.persons, account);
  return activate(registry, account, application, verification);
}

Sticker sticker_of(const hsm::PersonKeys& persons, const Account& account, const Policy& policy,
                   base::Currency currency, bool may_name_person) {
  constexpr const char* miscellaneous_retail = "5999";
  const Application application = application_of(persons, account);
  const Details& company = application.approved;
  const Identity& vendor = application.identity;
  const std::string code = std::to_string(account.biller_code);
  const auto first_of = [](std::initializer_list<std::string> texts) {
    return *std::ranges::find_if(texts, [](const std::string& text) { return !text.empty(); });
  };
  return {policy.qr_scheme,
          code,
          first_of({company[Detail::short_name], company.name(), vendor.trade_name,
                    may_name_person ? vendor.facts.name : "", code}),
          first_of({company[Detail::city], vendor.city, "Mocambique"}),
          first_of({company[Detail::mcc], vendor.mcc, miscellaneous_retail}),
          currency};
}

CollectionMethod add_collection_method(const Registry& registry, const Account& account,
                                       CollectionType type) {
  auto& [tables, persons, step] = registry;
  Dossier dossier = registry.dossier(account.customer);
  for (const CollectionMethodId id : dossier.collection_methods) {
    const CollectionMethod& known = step.at(tables.collection_methods, id);
    if (known.type == type) return known;
  }
  const CollectionMethod method{step.next_id(tables.collection_methods),
                                account.tenant,
                                account.customer,
                                type,
                                account.biller_code,
                                step.now()};
  dossier.collection_methods.push_back(method.id);
  step.put(tables.collection_methods, method);
  step.put(tables.dossiers, dossier);
  return method;
}

}  // namespace onboarding
