#include "onboarding/erasure.hpp"

#include "onboarding/payments.hpp"

namespace onboarding {
namespace {

base::Result<> check_settled(const Registry& registry, const Dossier& dossier,
                             std::span<const wallets::WalletId> wallets) {
  const auto refuse = [](const char* why) {
    return base::fail(base::ErrorCode::conflict, "id", why);
  };
  for (const wallets::WalletId id : wallets) {
    const ledger::Account& account = registry.tables.wallets.ledger.accounts.at(account_of(id));
    if (account.posted != 0 || account.held != 0) {
      return refuse("a wallet of the customer's still has a balance or a hold");
    }
  }
  if (dossier.account) {
    const ledger::Account* takings = registry.tables.wallets.ledger.accounts.find(
        registry.step.at(registry.tables.accounts, dossier.account).takings);
    if (takings != nullptr && (takings->posted != 0 || takings->held != 0)) {
      return refuse("the merchant's takings still have a balance");
    }
  }
  if (payments_on_their_way(registry, dossier).empty()) return {};
  return refuse("a payment through one of the customer's methods is still on its way");
}

void erase_account(const Registry& registry, AccountId id) {
  Account account = registry.step.at(registry.tables.accounts, id);
  const std::vector<hsm::Digest> claims = std::exchange(account.claims, {});
  for (const hsm::Digest& claim : claims) {
    const bool is_login = claim == claims.front();
    account.status == AccountStatus::suspended && !is_login
        ? registry.step.put(registry.tables.claims, Claim{claim})
        : registry.step.erase(registry.tables.claims, claim);
  }
  account.status = AccountStatus::erased;
  account.review = Review::not_started;
  account.application = {};
  account.pin = {};
  registry.put(account);
  registry.end_errand({ErrandKind::tax_check, id.number});
}

}  // namespace

base::Result<> erase_customer(const Registry& registry, wallets::CustomerId id,
                              std::span<const wallets::WalletId> wallets) {
  auto& [tables, persons, step] = registry;
  wallets::Customer customer = step.at(tables.wallets.customers, id);
  if (customer.erased != base::Instant{}) return {};
  const Dossier dossier = registry.dossier(id);
  if (auto settled = check_settled(registry, dossier, wallets); !settled) return settled;
  step.load(tables.methods, std::span(dossier.methods));
  for (const MethodId each : dossier.methods) {
    Method method = step.at(tables.methods, each);
    method.stage = Stage::closed;
    method.instrument = {};
    registry.put(method);
  }
  if (dossier.account) erase_account(registry, dossier.account);
  customer.details = {};
  customer.erased = step.now();
  step.put(tables.wallets.customers, customer);
  set_customer_active(tables.wallets, id, false, step);
  if (customer.person)
    step.put(tables.errands, Errand{{ErrandKind::erasure, customer.person.number}});
  registry.announce({.tenant = customer.tenant,
                     .customer = id,
                     .type = EventType::erased,
                     .account = dossier.account});
  return {};
}

}  // namespace onboarding
