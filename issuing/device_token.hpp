#pragma once

#include "issuing/card.hpp"
#include "issuing/checks.hpp"

namespace issuing {

struct DeviceTokenTag {
  static constexpr std::string_view prefix = "dtk";
};
using DeviceTokenId = base::Id<DeviceTokenTag>;

enum class TokenStatus : std::uint8_t {
  none = 0,
  pending = 1,  ///< It is not provisioned yet.
  active = 2,
  suspended = 3,
  deleted = 4,  ///< Final.
};
[[nodiscard]] std::string_view name_of(TokenStatus status);

/// What an authorization needs to know of a card's token in Apple Pay or Google Pay.
struct DeviceToken {
  static constexpr tables::Spec spec{96, "device_tokens"};
  DeviceTokenId id;
  CardId card;
  CardId previous_card;  ///< The one that `card` replaced: its transactions may still be open.
  TokenStatus status{};
  Expiry expiry = 0;  ///< Zero if the network did not say.
  ChipCounter counter;

  static auto fields(auto& self) {
    return std::tie(self.card, self.status, self.expiry, self.counter, self.previous_card);
  }
};

/// Finds a token by hsm::CardHasher's hash of its number.
struct DeviceTokenIndex {
  static constexpr tables::Spec spec{97, "device_token_index"};
  hsm::Digest id{};
  DeviceTokenId token;
  hsm::KeyVersion key;

  static auto fields(auto& self) { return std::tie(self.token, self.key); }
};

}  // namespace issuing
