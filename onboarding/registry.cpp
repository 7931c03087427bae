#include "onboarding/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace onboarding {
namespace {

constexpr std::string_view application_context = "application";
constexpr std::string_view instrument_context = "instrument";

}  // namespace

void Application::set_check(Check check) {
  std::erase_if(checks, [&](const Check& earlier) { return earlier.name == check.name; });
  checks.push_back(std::move(check));
}

Dossier::Filed Dossier::latest(std::initializer_list<FileKind> kinds) const {
  const auto found = std::find_if(files.rbegin(), files.rend(), [&](const Filed& file) {
    return std::ranges::count(kinds, file.kind) > 0;
  });
  return found != files.rend() ? *found : Filed{};
}

std::string Instrument::operator[](std::string_view name) const {
  const auto found = std::ranges::find(values, name, &Value::name);
  return found != values.end() ? found->text : "";
}

std::string Instrument::number(MethodType type) const {
  return (*this)[type == MethodType::debit_card     ? "number"
                 : type == MethodType::bank_account ? "nib"
                                                    : "phone"];
}

Policy Registry::policy(base::TenantId tenant) const {
  const Policy* found = tables.policies.find({tenant});
  return found != nullptr ? *found : Policy{{tenant}};
}

Dossier Registry::dossier(wallets::CustomerId customer) const {
  const Dossier* found = step.find(tables.dossiers, {customer});
  return found != nullptr ? *found : Dossier{{customer}};
}

bool Registry::is_merchant(wallets::CustomerId customer) const {
  const AccountId account = dossier(customer).account;
  return account && step.at(tables.accounts, account).is_merchant();
}

AccountId Registry::claimant(const hsm::Digest& claim) const {
  const Claim* found = step.find(tables.claims, claim);
  return found != nullptr ? found->account : AccountId{};
}

bool Registry::is_tainted(const hsm::Digest& claim) const {
  const Claim* found = step.find(tables.claims, claim);
  return found != nullptr && !found->account;
}

void Registry::put(Account& account) const {
  account.updated = now();
  step.put(tables.accounts, account);
  set_queued(List::accounts_in_review, account.id.number, account.review == Review::in_review);
}

void Registry::put(Account& account, const Application& application) const {
  account.application =
      persons.seal(account.person, application_context, tables::to_bytes(application));
  put(account);
}

void Registry::put(Method& method) const {
  method.updated = now();
  step.put(tables.methods, method);
  const std::uint64_t number = method.id.number;
  const Stage stage = method.stage;
  set_queued(List::methods_in_review, number, stage == Stage::in_review);
  const auto set_errand = [&](const Errand& errand, bool is_needed) {
    is_needed ? step.put(tables.errands, errand) : end_errand(errand.id);
  };
  set_errand({{ErrandKind::review_clock, number}, "", method.review_due},
             stage == Stage::in_review && !method.is_overdue);
  set_errand({{ErrandKind::validation, number}, method.partner}, waits_for_partner(stage));
}

bool Registry::claim(Account& account, const hsm::Digest& claim) const {
  if (const AccountId holder = claimant(claim)) return holder == account.id;
  step.put(tables.claims, Claim{claim, account.id});
  account.claims.push_back(claim);
  return true;
}

base::Result<wallets::Customer> Registry::keyed_customer(wallets::CustomerId id) const {
  wallets::Customer customer = step.at(tables.wallets.customers, id);
  if (customer.erased != base::Instant{}) {
    return base::fail(base::ErrorCode::conflict, "id", "the customer has been erased");
  }
  if (customer.person) return customer;
  const wallets::PersonalDetails details = details_of(persons, customer);
  customer.person = persons.add(tables.keys, step);
  customer.details = wallets::seal(persons, customer.person, details);
  step.put(tables.wallets.customers, customer);
  return customer;
}

void Registry::set_details(wallets::CustomerId id, const wallets::PersonalDetails& details) const {
  wallets::Customer customer = step.at(tables.wallets.customers, id);
  customer.details = wallets::seal(persons, customer.person, details);
  step.put(tables.wallets.customers, customer);
}

void Registry::record(wallets::CustomerId id, Verification verification) const {
  wallets::Customer customer = step.at(tables.wallets.customers, id);
  customer.level = verification.level;
  step.put(tables.wallets.customers, customer);
  Dossier file = dossier(id);
  verification.at = now();
  if (file.verifications.size() == Dossier::verifications_kept) {
    file.verifications.erase(file.verifications.begin());
  }
  file.verifications.push_back(std::move(verification));
  step.put(tables.dossiers, file);
}

void Registry::announce(Event event) const {
  event.id = step.next_id(tables.events);
  event.at = now();
  step.put(tables.events, event);
  step.put(tables.lists,
           Listed{{{{List::customer_events, event.customer.number}, {event.id.number}}}});
  if (message_for(event.type).empty()) return;
  step.put(tables.errands, Errand{{ErrandKind::message, event.id.number}, std::string(sms_party)});
}

void Registry::announce(const Account& account, EventType type) const {
  announce({.tenant = account.tenant,
            .customer = account.customer,
            .type = type,
            .account = account.id});
}

void Registry::announce(const Method& method, EventType type) const {
  announce(
      {.tenant = method.tenant, .customer = method.customer, .type = type, .method = method.id});
}

void Registry::set_queued(List list, std::uint64_t member, bool is_queued) const {
  const Listed row{{{{list}, {member}}}};
  if (is_queued) {
    step.put(tables.lists, row);
  } else if (step.find(tables.lists, row.id) != nullptr) {
    step.erase(tables.lists, row.id);
  }
}

void Registry::end_errand(Errand::Key key) const {
  if (tables.errands.find(key) != nullptr) step.erase(tables.errands, key);
}

Application application_of(const hsm::PersonKeys& persons, const Account& account) {
  return persons.open<Application>(account.person, application_context, account.application);
}

Instrument instrument_of(const hsm::PersonKeys& persons, const Method& method) {
  return persons.open<Instrument>(method.person, instrument_context, method.instrument);
}

hsm::Sealed seal(const hsm::PersonKeys& persons, const Method& method,
                 const Instrument& instrument) {
  return persons.seal(method.person, instrument_context, tables::to_bytes(instrument));
}

hsm::Digest claim_of(const hsm::Keyring& keys, std::initializer_list<std::string_view> parts) {
  return keys.fingerprint("claim", fmt::format("{}", fmt::join(parts, "\n"))).digest;
}

std::string_view message_for(EventType type) {
  switch (type) {
    case EventType::approved: return "O seu pedido foi aprovado.";
    case EventType::rejected: return "O seu pedido foi recusado. Veja o motivo na sua conta.";
    case EventType::changes_requested: return "O seu pedido precisa de ajustes. Veja a sua conta.";
    case EventType::suspended: return "A sua conta foi suspensa.";
    case EventType::reinstated: return "A sua conta foi reactivada.";
    case EventType::agent_verification_requested:
      return "A sua conta aproxima-se do limite. Para o aumentar, visite um agente.";
    case EventType::agent_verified: return "A sua identidade foi verificada num agente.";
    case EventType::method_activated: return "O seu meio de pagamento foi activado.";
    case EventType::method_rejected:
      return "O seu meio de pagamento foi recusado. Veja o motivo na sua conta.";
    default: return "";
  }
}

tl::unexpected<base::Error> wrong_status(const Account& account) {
  return base::fail(base::ErrorCode::conflict, "status",
                    fmt::format("the account is {}", name_of(account.status)));
}

}  // namespace onboarding
