#include "admin-api/onboarding/routes.hpp"

#include "admin-api/onboarding/common.hpp"
#include "onboarding/challenges.hpp"

namespace admin_api {

void add_onboarding_routes(Router& router) {
  using namespace signup;
  for (const auto add :
       {add_account_routes, add_biometric_routes, add_company_routes, add_file_routes,
        add_identity_routes, add_integration_routes, add_method_payment_routes, add_method_routes,
        add_partner_routes, add_people_routes, add_policy_routes, add_reader_routes,
        add_review_routes, add_sign_in_routes}) {
    add(router);
  }
}

base::Result<> use_biometric_approval(const Change& change, onboarding::ChallengeId id,
                                      wallets::CustomerId payer, base::Money amount,
                                      wallets::WalletId to) {
  return use_approval(signup::registry_of(change), id, payer, {amount, to});
}

Command unless_an_accounts(wallets::WalletId from, std::string field, Command command) {
  return [from, field = std::move(field), command = std::move(command)](Change& change) -> Outcome {
    const onboarding::Registry registry = signup::registry_of(change);
    const wallets::Wallet* wallet = change.find(registry.tables.wallets.wallets, from);
    if (change.caller.account ||
        (wallet != nullptr && wallet->customer && registry.dossier(wallet->customer).account)) {
      return refuse(422, "INVALID_VALUE", field,
                    "this wallet pays out only to a verified payment method");
    }
    return command(change);
  };
}

}  // namespace admin_api
