#pragma once

#include "onboarding/ids.hpp"
#include "wallets/rows.hpp"

// The enums' numbers are stored.
namespace onboarding {

enum class Purpose : std::uint8_t {
  none = 0,
  identity = 1,      ///< That a selfie is of someone who is there. A camera answers it.
  verification = 2,  ///< At an agent, whose reader answers it.
  payment = 3,       ///< Either answers it.
};
[[nodiscard]] std::string_view name_of(Purpose purpose);

enum class ChallengeStatus : std::uint8_t {
  open = 0,
  answered = 1,  ///< Its one answer has come, and did not pass, or not yet.
  passed = 2,
  used = 3,
  expired = 4,  ///< Never stored: time alone does it.
};
[[nodiscard]] std::string_view name_of(ChallengeStatus status);

/// What an approval is bound to. It goes to a wallet or to a method.
struct ApprovedPayment {
  base::Money amount;
  wallets::WalletId to_wallet;
  MethodId to_method;

  static auto fields(auto& self) { return std::tie(self.amount, self.to_wallet, self.to_method); }
  friend bool operator==(const ApprovedPayment&, const ApprovedPayment&) = default;
};

/// Asks for a face or a finger, once.
struct Challenge {
  static constexpr tables::Spec spec{245, "biometric_challenges", tables::Residency::cached};
  /// To answer it, and then again to use the approval.
  static constexpr std::chrono::minutes lifetime{5};

  ChallengeId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  AccountId account;
  Purpose purpose{};
  std::vector<std::string> moves;
  std::string nonce;
  ApprovedPayment payment;
  ChallengeStatus status{};
  ReaderId reader;
  base::Instant created;
  base::Instant expires;

  [[nodiscard]] ChallengeStatus status_at(base::Instant now) const {
    const bool ages = status == ChallengeStatus::open ||
                      (status == ChallengeStatus::passed && purpose == Purpose::payment);
    return ages && now >= expires ? ChallengeStatus::expired : status;
  }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.account, self.purpose, self.moves, self.nonce,
                    self.payment, self.status, self.reader, self.created, self.expires);
  }
};

/// An agent's device, which captures a finger or a face, matches it, and signs what it found.
struct Reader {
  static constexpr tables::Spec spec{246, "biometric_readers", tables::Residency::cached};
  ReaderId id;
  base::TenantId tenant;
  std::string name;
  std::string public_key;  ///< PEM.
  base::Instant created;
  base::Instant revoked;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.name, self.public_key, self.created, self.revoked);
  }
};

}  // namespace onboarding
