#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

// Whether a card may be put on a phone or a watch. Pure. The enums' numbers are stored.
namespace issuing {

enum class WalletProvider : std::uint8_t { none = 0, apple_pay = 1, google_pay = 2 };

/// How the wallet came by the card.
enum class CardEntry : std::uint8_t {
  none = 0,
  typed = 1,       ///< Or read by the camera.
  on_file = 2,     ///< From the holder's account with the provider.
  issuer_app = 3,  ///< Pushed by the issuer's app, where the holder has signed in.
};

enum class ProvisioningDecision : std::uint8_t { none = 0, approve = 1, otp = 2, decline = 3 };

enum class ProvisioningReason : std::uint8_t {
  none = 0,
  unknown_card = 1,
  not_enabled = 2,
  too_many_attempts = 3,
  too_many_wrong_details = 4,
  card_not_active = 5,
  card_expired = 6,
  single_use_card = 7,
  cvv2_missing = 8,
  cvv2_not_checked = 9,
  wrong_details = 10,  ///< The expiry or the CVV2: apart, each could be guessed on its own.
  too_many_tokens = 11,
  provider_declines = 12,
  provider_asks_otp = 13,
  low_device_score = 14,
  low_account_score = 15,
  program_asks_otp = 16,
};

[[nodiscard]] std::string_view name_of(WalletProvider provider);
[[nodiscard]] std::string_view name_of(CardEntry entry);
[[nodiscard]] std::string_view name_of(ProvisioningDecision decision);
[[nodiscard]] std::string_view name_of(ProvisioningReason reason);

struct ProvisioningPolicy {
  static constexpr int max_score = 5;
  static constexpr int max_count = 100;  ///< For the three limits.
  static constexpr int max_otp_minutes = 60;
  static constexpr int max_otp_tries = 9;

  bool enabled = true;
  int max_tokens = 10;        ///< On one card, not counting deleted ones.
  int max_attempts = 10;      ///< On one card, in the 24 hours from the first.
  int max_wrong_details = 5;  ///< On one card, until they are reset.
  int otp_below_score = 3;
  int decline_below_score = 2;
  bool always_otp = false;  ///< Except from the issuer's app.
  int otp_minutes = 10;
  int otp_tries = 3;

  static auto fields(auto& self) {
    return std::tie(self.enabled, self.max_tokens, self.max_attempts, self.max_wrong_details,
                    self.otp_below_score, self.decline_below_score, self.always_otp,
                    self.otp_minutes, self.otp_tries);
  }
};

/// What the wallet's provider says of a request.
struct ProviderAssessment {
  WalletProvider provider{};
  CardEntry entry{};
  ProvisioningDecision recommendation{};
  int device_score = 0;  ///< From 1, the least trusted, to 5. Zero if it gave none.
  int account_score = 0;

  static auto fields(auto& self) {
    return std::tie(self.provider, self.entry, self.recommendation, self.device_score,
                    self.account_score);
  }
};

/// How the expiry and the CVV2 compare with the card's.
enum class CardDetails : std::uint8_t { wrong = 0, right, right_without_cvv2, cvv2_not_checked };

struct ProvisioningFacts {
  ProviderAssessment assessment;
  CardDetails details{};
  bool is_active = false;
  bool is_expired = false;
  bool is_single_use = false;
  int tokens = 0;  ///< This and the two below are from before this request.
  int attempts = 0;
  int wrong_details = 0;
};

struct ProvisioningVerdict {
  ProvisioningDecision decision{};
  std::vector<ProvisioningReason> reasons;  ///< Empty for an approval.
};

/// Its answer depends on `details` only when a wrong one is answered with `wrong_details`, which
/// the caller counts. So no guess is free.
[[nodiscard]] ProvisioningVerdict decide_provisioning(const ProvisioningPolicy& policy,
                                                      const ProvisioningFacts& facts);

}  // namespace issuing
