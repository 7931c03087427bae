#pragma once

#include "onboarding/registry.hpp"

// The checks by which a vendor or a customer signs up.
namespace onboarding {

inline constexpr std::uint32_t examinations_per_day = 50;
inline constexpr std::chrono::years least_age{18};

/// Counts one against the customer's day.
[[nodiscard]] base::Result<> take_examination(const Registry& registry,
                                              wallets::CustomerId customer);

/// Refuses unless the account may still send its identity.
[[nodiscard]] base::Result<> check_signing_up(const Account& account);

/// What was found off the writer, and in which files.
struct Examined {
  Identity identity;
  FileId document;
  FileId selfie;
  Check reading;
  Check face_match;
};

/// Activates the account if every check passes, and otherwise sends it to review.
[[nodiscard]] base::Result<> submit_identity(const Registry& registry, Account& account,
                                             const Examined& examined);

/// A `conflict` if another account of its kind has been activated with this ID.
[[nodiscard]] base::Result<> claim_identity(const Registry& registry, Account& account,
                                            const Identity& identity);

}  // namespace onboarding
