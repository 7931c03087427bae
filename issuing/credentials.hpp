#pragma once

#include "issuing/card.hpp"
#include "issuing/checks.hpp"

namespace issuing {

/// What a card's security data is checked against. A card with none of it has no row.
struct Credentials {
  static constexpr tables::Spec spec{95, "card_credentials"};
  CardId id;
  hsm::SealedPinReference pin;
  hsm::VersionNumber cvk_version = 0;           ///< Zero means the first.
  hsm::VersionNumber previous_cvk_version = 0;  ///< Of the card with `Card::previous_expiry`.
  std::uint8_t psn = 0;  ///< The sequence number, for a message that does not give it.
  /// Set by a renewal. From then on a chip must have one of these two numbers.
  std::optional<std::uint8_t> previous_psn;

  static auto fields(auto& self) {
    return std::tie(self.pin, self.cvk_version, self.psn, self.previous_cvk_version,
                    self.previous_psn);
  }
  friend bool operator==(const Credentials&, const Credentials&) = default;
};

/// A copy of a card's row in a resident table, or a blank one if it has none.
template <tables::Row R>
[[nodiscard]] R row_or_blank(const tables::ResidentTable<R>& table, CardId card) {
  const R* found = table.find(card);
  return found != nullptr ? *found : R{.id = card};
}

/// A card's security data as another system had it. It needs no payment key, so keys, programs and
/// cards may arrive in any order. Stored only sealed.
struct GivenCredentials {
  static constexpr std::uint8_t usual_pvki = 1;
  static constexpr std::uint8_t max_psn = 99;
  static constexpr std::size_t min_offset_digits = 4;
  static constexpr std::size_t max_offset_digits = 12;
  static constexpr hsm::VersionNumber max_key_version = 999'999;

  std::string pvv;  ///< Four digits. At most one of this and the offset is given.
  std::optional<std::uint8_t> pvki;
  std::string offset;
  hsm::VersionNumber pvk_version = 0;
  std::optional<std::uint8_t> psn;
  std::optional<hsm::VersionNumber> cvk_version;
  std::optional<std::uint16_t> atc;

  static auto fields(auto& self) {
    return std::tie(self.pvv, self.pvki, self.offset, self.pvk_version, self.psn, self.cvk_version,
                    self.atc);
  }
};

[[nodiscard]] SealedCredentials seal_credentials(const hsm::Keyring& keys,
                                                 const GivenCredentials& given);

// Each of these takes a card that exists.
void load_credentials(Tables& tables, CardId card, const SealedCredentials& given,
                      tables::Step& step);
void set_chip_counter(Tables& tables, CardId card, ChipCounter counter, tables::Step& step);
/// A new PIN has all its tries.
void set_card_pin(Tables& tables, CardId card, const hsm::SealedPinReference& pin,
                  tables::Step& step);
void unblock_pin(Tables& tables, CardId card, tables::Step& step);

/// The HSM's verdict on the PIN that a holder says is theirs.
struct CheckedPin {
  hsm::SealedPinReference against;
  bool is_right = false;
};

enum class PinChange : std::uint8_t {
  blocked = 0,
  overtaken,  ///< The PIN has changed since it was checked.
  wrong,      ///< It used up a try, so the caller must keep the step.
  changed,
};
/// The verdict shows in the result only while a try is left, however many were made at once.
[[nodiscard]] PinChange change_card_pin(Tables& tables, CardId card, const CheckedPin& current,
                                        const hsm::SealedPinReference& pin, tables::Step& step);

}  // namespace issuing
