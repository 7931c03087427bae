#pragma once

#include "onboarding/media/sticker.hpp"
#include "onboarding/registry.hpp"

// An account's life, whatever its kind.
namespace onboarding {

[[nodiscard]] hsm::Digest biller_claim(const hsm::Keyring& keys, std::string_view code);

/// The account of this login, which is made as `pending` if there is none. Its customer can neither
/// pay nor be paid until it is active.
[[nodiscard]] Account open_account(const Registry& registry, base::TenantId tenant,
                                   AccountKind kind, const hsm::Digest& login,
                                   const std::string& phone);

/// Refuses while it is in review, suspended or erased.
[[nodiscard]] base::Result<> check_unlocked(const Account& account);
/// Locks the application, whose checks the caller has set, and queues it.
void send_to_review(const Registry& registry, Account& account, Application& application);

/// Ends the review. The first time, it opens the wallet, and gives a merchant its biller code.
[[nodiscard]] base::Result<> activate(const Registry& registry, Account& account,
                                      Application& application, Verification verification);

/// From `active` to `suspended`, or back with no `reason`.
[[nodiscard]] base::Result<> set_suspension(const Registry& registry, Account& account,
                                            const std::string& reason);

/// For a wallets::NearLimit. A merchant whom an agent could raise is asked, once in 30 days.
void ask_to_visit_agent(const Registry& registry, wallets::CustomerId customer);

/// A tenant's own result. A pass activates a customer who has signed up and is not yet approved.
[[nodiscard]] base::Result<> record_tenants_result(const Registry& registry,
                                                   wallets::CustomerId customer,
                                                   const Verification& verification,
                                                   const std::string& name);

/// What a merchant's sticker shows. Without `may_name_person`, a vendor who has no trade name is
/// known by its biller code.
[[nodiscard]] Sticker sticker_of(const hsm::PersonKeys& persons, const Account& account,
                                 const Policy& policy, base::Currency currency,
                                 bool may_name_person = true);

/// Of an active merchant. It gives the one that is there, if there is one.
[[nodiscard]] CollectionMethod add_collection_method(const Registry& registry,
                                                     const Account& account, CollectionType type);

}  // namespace onboarding
