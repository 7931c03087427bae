#pragma once

#include "issuing/program.hpp"

namespace issuing {

struct CardTag {
  static constexpr std::string_view prefix = "card";
};
using CardId = base::Id<CardTag>;

enum class CardStatus : std::uint8_t {
  none = 0,
  active = 1,
  inactive = 2,
  frozen = 3,
  lost = 4,  ///< This and those below are final.
  stolen = 5,
  closed = 6,
};
[[nodiscard]] std::string_view name_of(CardStatus status);
[[nodiscard]] std::optional<CardStatus> parse_card_status(std::string_view name);
[[nodiscard]] constexpr bool is_final(CardStatus status) { return status >= CardStatus::lost; }

enum class CardForm : std::uint8_t {
  physical = 0,
  virtual_card = 1,
  single_use = 2,  ///< A virtual card for one payment.
};
[[nodiscard]] std::string_view name_of(CardForm form);

/// The number YYMM. A card works to the end of that month, UTC.
using Expiry = std::uint16_t;
[[nodiscard]] constexpr bool is_expiry(std::uint64_t yymm) {
  return yymm <= 9912 && yymm % 100 >= 1 && yymm % 100 <= 12;
}
[[nodiscard]] bool has_expired(Expiry expiry, base::Instant now);

/// What an authorization needs to know of a card.
struct Card {
  static constexpr tables::Spec spec{82, "cards"};
  CardId id;
  ProgramId program;  ///< Which names the tenant.
  wallets::WalletId wallet;
  Expiry expiry = 0;
  CardStatus status{};
  CardForm form{};
  /// Of the card that a renewal replaced, which works until its month ends or this is cleared.
  Expiry previous_expiry = 0;
  wallets::CustomerId customer;  ///< May be none.

  static auto fields(auto& self) {
    return std::tie(self.program, self.wallet, self.expiry, self.status, self.form,
                    self.previous_expiry, self.customer);
  }
};

/// Finds a card by hsm::CardHasher's hash of its number or of its processor's id.
struct CardIndex {
  static constexpr tables::Spec spec{83, "card_index"};
  hsm::Digest id{};
  CardId card;
  hsm::KeyVersion key;

  static auto fields(auto& self) { return std::tie(self.card, self.key); }
};

/// Stored only sealed.
struct CardSecrets {
  std::string pan;
  std::string holder;

  static auto fields(auto& self) { return std::tie(self.pan, self.holder); }
};

/// The rest of a card, which stays on disk.
struct CardProfile {
  static constexpr tables::Spec spec{84, "card_profiles", tables::Residency::cached};
  CardId id;
  base::TenantId tenant;
  wallets::CustomerId customer;  ///< May be none.
  std::string masked_pan;
  std::string processor_id;
  hsm::Sealed secrets;
  hsm::Fingerprint imported_as;  ///< Of the row that brought it, if a file did.
  base::Instant created;
  CardId replaces;
  CardId replaced_by;
  base::InlineString<3>
      service_code;  ///< The program's at its issue. Empty if it was not issued here.

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.masked_pan, self.processor_id, self.secrets,
                    self.imported_as, self.created, self.replaces, self.replaced_by,
                    self.service_code);
  }
};

struct WalletCard : tables::Membership<wallets::WalletId, CardId> {
  static constexpr tables::Spec spec{85, "wallet_cards", tables::Residency::cached};
};

struct CustomerCard : tables::Membership<wallets::CustomerId, CardId> {
  static constexpr tables::Spec spec{86, "customer_cards", tables::Residency::cached};
};

/// A card's number and holder, made safe to store.
struct ProtectedCard {
  hsm::Fingerprint pan_hash;
  hsm::Fingerprint processor_id_hash;
  std::string masked_pan;
  std::string processor_id;
  hsm::Sealed secrets;
  BinPlace place;
  std::optional<hsm::Fingerprint> processor_id_as_pan;  ///< If it could be a token's number.
};

inline constexpr std::size_t max_processor_id_bytes = 64;

/// Checks the fields, naming a bad one as the API does, then hashes and seals them. Call it off the
/// writer. `processor_id` may be empty.
[[nodiscard]] base::Result<ProtectedCard> protect_card(const hsm::Keyring& keys,
                                                       hsm::CardHasher& hasher,
                                                       const CardSecrets& secrets,
                                                       std::string_view processor_id);
[[nodiscard]] base::Result<CardSecrets> secrets_of(const hsm::Keyring& keys,
                                                   const CardProfile& profile);

/// Security data for a card, made safe to store. What is empty leaves the card's as it is.
struct SealedCredentials {
  hsm::SealedPinReference pin;
  std::optional<std::uint8_t> psn;
  std::optional<hsm::VersionNumber> cvk_version;
  std::optional<std::uint16_t> atc;  ///< The last counter that the chip has used.
};

struct NewCard {
  ProtectedCard card;
  ProgramId program;
  wallets::WalletId wallet;
  wallets::CustomerId customer;  ///< Optional.
  Expiry expiry = 0;
  CardStatus status = CardStatus::active;
  hsm::Fingerprint imported_as;
  CardForm form{};
  SealedCredentials credentials;
  base::InlineString<3> service_code;
};

/// Both name a bad field as the API does, and then change nothing. A card's device tokens
/// follow its status.
[[nodiscard]] base::Result<CardId> add_card(Tables& tables, const NewCard& card,
                                            tables::Step& step);
[[nodiscard]] base::Result<> set_card_status(Tables& tables, CardId id, CardStatus status,
                                             tables::Step& step);

[[nodiscard]] const Card* find_card(const Tables& tables, const hsm::Fingerprint& hash);
/// Whether a card or a device token has, or ever had, the number or processor's id with this hash.
[[nodiscard]] bool is_name_taken(const Tables& tables, const hsm::Fingerprint& hash);
[[nodiscard]] bool is_name_taken(const tables::Reader& stored, const hsm::Fingerprint& hash);

}  // namespace issuing
