#pragma once

#include "onboarding/registry.hpp"

// Signing in by phone, code and access PIN. A try is committed before its guess is looked at.
namespace onboarding {

struct PhoneLogin {
  base::TenantId tenant;
  AccountKind kind{};
  std::string phone;

  [[nodiscard]] hsm::Digest claim(const hsm::Keyring& keys) const;
};

/// Six digits from the system's generator.
[[nodiscard]] std::string random_code();

/// Returns when it expires.
[[nodiscard]] base::Result<base::Instant> issue_code(const Registry& registry,
                                                     const PhoneLogin& login,
                                                     std::string_view code);
/// For a code whose SMS failed: that send is not held against the phone or the tenant.
void withdraw_code(const Registry& registry, const PhoneLogin& login, std::string_view code);
/// A wrong code is the inner error, since the try must be kept.
[[nodiscard]] base::Result<base::Result<>> try_code(const Registry& registry,
                                                    const PhoneLogin& login, std::string_view code);
[[nodiscard]] base::Result<> use_code(const Registry& registry, const PhoneLogin& login,
                                      std::string_view code);

inline constexpr int pin_tries_before_pause = 5;
inline constexpr std::chrono::minutes pin_pause{30};
inline constexpr int pin_tries_before_reset = 10;

/// Counts a wrong try, which a right PIN then clears. It refuses while the PIN is locked. Pure.
[[nodiscard]] base::Result<> take_pin_try(AccessPin& pin, base::Instant now);

/// Four to eight digits that are neither all alike nor a run. An error has no field.
[[nodiscard]] base::Result<std::string> parse_access_pin(std::string_view typed);

/// Argon2id of the PIN's keyed hash, so that the disk alone allows no guess. Each takes tens of
/// milliseconds and 19 MiB.
[[nodiscard]] std::string hash_access_pin(const hsm::Keyring& keys, std::string_view pin);
[[nodiscard]] bool is_access_pin(const hsm::Keyring& keys, const std::string& hash,
                                 std::string_view pin);

}  // namespace onboarding
