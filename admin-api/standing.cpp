#include "admin-api/standing.hpp"

#include "admin-api/gate.hpp"
#include "onboarding/outside/office.hpp"
#include "onboarding/tables.hpp"

namespace admin_api {
namespace {

/// The account is null for a session that was made after the backup that has been restored.
base::Result<void, Refusal> judge_standing(const Caller& caller, const onboarding::Account* account,
                                           Permission permission) {
  using onboarding::AccountStatus;
  const bool is_session = caller.role == Role::vendor || caller.role == Role::customer;
  if (account == nullptr || account->status == AccountStatus::erased ||
      (is_session && account->sessions != caller.sessions)) {
    return tl::unexpected(bad_token());
  }
  if (account->status == AccountStatus::active ||
      (!needs_active_account(permission) && caller.role != Role::merchant_key)) {
    return {};
  }
  return refuse(403, "ACCOUNT_NOT_ACTIVE", "",
                fmt::format("the account is {}, and must be active", name_of(account->status)));
}

}  // namespace

base::Result<void, Refusal> check_standing(const View& view, Permission permission) {
  if (!view.caller.account) return {};
  const auto account = view.stored.find<onboarding::Account>(view.caller.account);
  return judge_standing(view.caller, account ? &*account : nullptr, permission);
}

base::Result<void, Refusal> check_standing(const Change& change, Permission permission) {
  if (!change.caller.account) return {};
  auto& accounts = change.services.office.tables.accounts;
  return judge_standing(change.caller, change.step.find(accounts, change.caller.account),
                        permission);
}

}  // namespace admin_api
