#include "onboarding/erasure.hpp"

namespace onboarding {
namespace {

bool is_on_its_way(const tables::Reader& stored, const MethodPayment& payment) {
  if (payment.top_up) {
    return stored.at<treasury::TopUp>(payment.top_up).status < treasury::TopUpStatus::credited;
  }
  return payment.status == wallets::TransferStatus::pending;
}

base::Result<> check_settled(const Registry& registry, const Dossier& dossier,
                             const Holdings& holdings) {
  const auto refuse = [](const char* why) {
    return base::fail(base::ErrorCode::conflict, "id", why);
  };
  for (const wallets::WalletId id : holdings.wallets) {
    const ledger::Account& account = registry.tables.wallets.ledger.accounts.at(account_of(id));
    if (account.posted != 0 || account.held != 0) {
      return refuse("a wallet of the customer's still has a balance or a hold");
    }
  }
  if (!holdings.has_money_on_its_way && holdings.payments_ordered == dossier.payments_ordered)
    return {};
  return refuse("a payment through one of the customer's methods is still on its way");
}

void erase_account(const Registry& registry, AccountId id) {
  Account account = registry.step.at(registry.tables.accounts, id);
  for (const hsm::Digest& claim : std::exchange(account.claims, {})) {
    registry.step.erase(registry.tables.claims, claim);
  }
  account.status = AccountStatus::erased;
  account.review = Review::not_started;
  account.application = {};
  account.pin = {};
  registry.put(account);
  registry.end_errand({ErrandKind::tax_check, id.number});
}

}  // namespace

Holdings holdings_of(const tables::Reader& stored, wallets::CustomerId id,
                     std::vector<wallets::WalletId> wallets) {
  const Dossier dossier = stored.find<Dossier>({id}).value_or(Dossier{});
  Holdings holdings{std::move(wallets), false, dossier.payments_ordered};
  for (const MethodId method : dossier.methods) {
    tables::each_member<Listed>(stored, {List::method_payments, method.number}, {},
                                tables::Order::descending, [&](auto payment) {
                                  holdings.has_money_on_its_way |= is_on_its_way(
                                      stored, stored.at<MethodPayment>({payment.number}));
                                  return !holdings.has_money_on_its_way;
                                });
  }
  return holdings;
}

base::Result<> erase_customer(const Registry& registry, wallets::CustomerId id,
                              const Holdings& holdings) {
  auto& [tables, persons, step] = registry;
  wallets::Customer customer = step.at(tables.wallets.customers, id);
  if (customer.erased != base::Instant{}) return {};
  const Dossier dossier = registry.dossier(id);
  if (auto settled = check_settled(registry, dossier, holdings); !settled) return settled;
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
