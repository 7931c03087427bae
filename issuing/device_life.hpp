#pragma once

#include <chrono>

#include "issuing/device_token.hpp"

// A device token from its provisioning to its end. A call that fails has changed nothing, and its
// error names the field as the API does.
namespace issuing {

/// Stored only sealed.
struct DeviceSecrets {
  std::string reference;  ///< The network's name for the token.
  std::string device_name;
  std::string number;

  static auto fields(auto& self) { return std::tie(self.reference, self.device_name, self.number); }
};

/// The rest of a token, which stays on disk. DeviceToken::status follows from it and the card.
struct DeviceProfile {
  static constexpr tables::Spec spec{103, "device_profiles", tables::Residency::cached};
  DeviceTokenId id;
  base::TenantId tenant;
  ProviderAssessment assessment;
  std::vector<ProvisioningReason> otp_reasons;
  hsm::Sealed secrets;
  std::string masked_number;  ///< Empty until the network activates it.
  hsm::Fingerprint code;      ///< Of the one-time code.
  base::Instant code_expires;
  std::uint8_t wrong_codes = 0;
  bool is_approved = false;
  bool is_suspended = false;  ///< On its own account, whatever becomes of the card.
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.assessment, self.otp_reasons, self.secrets,
                    self.masked_number, self.code, self.code_expires, self.wrong_codes,
                    self.is_approved, self.is_suspended, self.created);
  }
};

struct CardDeviceToken : tables::Membership<CardId, DeviceTokenId> {
  static constexpr tables::Spec spec{104, "card_device_tokens", tables::Residency::cached};
};

/// A card's tokens that are not deleted, and the attempts to add one.
struct CardDevices {
  static constexpr tables::Spec spec{105, "card_devices", tables::Residency::cached};
  CardId id;
  std::vector<DeviceTokenId> tokens;
  base::Instant first_attempt;  ///< Of those in `attempts`.
  int attempts = 0;
  int wrong_details = 0;

  static auto fields(auto& self) {
    return std::tie(self.tokens, self.first_attempt, self.attempts, self.wrong_details);
  }
};

/// Finds a token by `hash_of_reference`.
struct DeviceByReference {
  static constexpr tables::Spec spec{106, "devices_by_reference", tables::Residency::cached};
  hsm::Digest id{};
  DeviceTokenId token;
  hsm::KeyVersion key;

  static auto fields(auto& self) { return std::tie(self.token, self.key); }
};

inline constexpr std::size_t max_token_reference_bytes = 128;
/// A token still pending after this gives up its place to the card's next request.
inline constexpr std::chrono::hours max_time_pending{24};

[[nodiscard]] hsm::Fingerprint hash_of_reference(const hsm::Keyring& keys,
                                                 std::string_view reference);
[[nodiscard]] hsm::Fingerprint hash_of_code(const hsm::Keyring& keys, std::string_view reference,
                                            std::string_view code);
[[nodiscard]] hsm::Sealed seal_device(const hsm::Keyring& keys, const DeviceSecrets& secrets);
[[nodiscard]] base::Result<DeviceSecrets> secrets_of(const hsm::Keyring& keys,
                                                     const DeviceProfile& profile);

/// Of a token that is not deleted.
[[nodiscard]] TokenStatus token_status_for(const DeviceProfile& profile, CardStatus card);

struct ProvisioningRequest {
  CardId card;
  ProviderAssessment assessment;
  CardDetails details{};
  hsm::Fingerprint reference;
  hsm::Sealed secrets;
  hsm::Fingerprint code;  ///< In case one is needed.
};

struct Provisioned {
  ProvisioningVerdict verdict;
  DeviceTokenId token;  ///< None for a decline.
};

/// Decides, counts the attempt, and makes a pending token unless it declines. A known reference
/// makes no second token: it is approved again, or its code is replaced.
[[nodiscard]] base::Result<Provisioned> provision(Tables& tables,
                                                  const ProvisioningRequest& request,
                                                  tables::Step& step);
/// Forgets the card's attempts and wrong details.
void reset_provisioning(Tables& tables, CardId card, tables::Step& step);

/// Returns whether the code is right. A wrong one is counted, so the caller must keep the step;
/// the last try deletes the token.
[[nodiscard]] base::Result<bool> check_token_code(Tables& tables, DeviceTokenId id,
                                                  const hsm::Fingerprint& code, tables::Step& step);
/// For a holder who has proved themselves in another way.
[[nodiscard]] base::Result<> approve_token(Tables& tables, DeviceTokenId id, tables::Step& step);

/// A token's number, made safe to store.
struct TokenNumber {
  hsm::Fingerprint hash;
  hsm::Fingerprint as_processor_id;
  BinPlace place;
  std::string masked;
  hsm::Sealed secrets;  ///< All of the token's, with the number.
  Expiry expiry = 0;    ///< Zero leaves it as it is.
};
/// The same number again may bring a new expiry, and lifts no suspension.
[[nodiscard]] base::Result<> activate_token(Tables& tables, DeviceTokenId id,
                                            const TokenNumber& number, tables::Step& step);
[[nodiscard]] base::Result<> set_token_suspended(Tables& tables, DeviceTokenId id, bool suspended,
                                                 tables::Step& step);
void delete_token(Tables& tables, DeviceTokenId id, tables::Step& step);

/// Brings a card's tokens into step with its status.
void align_tokens(Tables& tables, CardId card, tables::Step& step);
/// Gives a card's tokens to its replacement, except pending ones, which are deleted.
void move_tokens(Tables& tables, CardId from, CardId to, bool suspend, tables::Step& step);

}  // namespace issuing
