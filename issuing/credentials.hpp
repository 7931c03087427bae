#pragma once

#include "issuing/card.hpp"

namespace issuing {

/// What a card's security data is checked against. A card with none of it has no row.
struct Credentials {
  static constexpr tables::Spec spec{95, "card_credentials"};
  CardId id;
  hsm::SealedPinReference pin;
  hsm::VersionNumber cvk_version = 0;           ///< Zero means the oldest that is in use.
  hsm::VersionNumber previous_cvk_version = 0;  ///< Of the card with `Card::previous_expiry`.
  std::uint8_t psn = 0;  ///< The sequence number, for a message that does not give it.

  static auto fields(auto& self) {
    return std::tie(self.pin, self.cvk_version, self.psn, self.previous_cvk_version);
  }
};

}  // namespace issuing
