#pragma once

#include "onboarding/registry.hpp"

// A payment method's way to `active`:
//   a card:           sending_otp, awaiting_otp, checking_card
//   a bank account:   sending_otp, awaiting_otp, in_review
//   a mobile wallet:  checking_owner, sending_otp, awaiting_otp
namespace onboarding {

inline constexpr std::uint32_t partner_codes_per_day = 20;  ///< For each customer.

/// A partner's or a reviewer's.
struct Ruling {
  bool is_approved = false;
  std::string reason;
};

/// `method` has its customer, partner, type, round and proof. A `conflict` if the customer has
/// this one already, and it is neither rejected nor closed.
[[nodiscard]] base::Result<Method> add_method(const Registry& registry, Method method,
                                              Instrument instrument);

/// Has the partner send another code.
[[nodiscard]] base::Result<> order_otp(const Registry& registry, Method& method,
                                       std::uint64_t round);
[[nodiscard]] base::Result<> take_otp_try(const Registry& registry, Method& method);
void give_back_otp_try(const Registry& registry, const Method& tried);
/// The partner has found the code of that round right.
[[nodiscard]] base::Result<> accept_otp(const Registry& registry, Method& method,
                                        std::uint64_t round);

/// Answers the question of the stage and round that `asked` had. It does nothing if those have
/// passed. No ruling means that the CVV was not at hand.
void note_partners_ruling(const Registry& registry, const Method& asked,
                          const std::optional<Ruling>& ruling);

[[nodiscard]] base::Result<> review_method(const Registry& registry, Method& method,
                                           const Ruling& ruling);
void note_review_overdue(const Registry& registry, MethodId id);

/// Only a verified method can be activated. Deactivating a pending one closes it.
[[nodiscard]] base::Result<> set_method_active(const Registry& registry, Method& method,
                                               bool is_active);

/// For a company's reviewed NIB, which is active at once. The caller then puts the account.
void replace_payout_account(const Registry& registry, Account& account, const std::string& partner,
                            const Instrument& instrument);

}  // namespace onboarding
