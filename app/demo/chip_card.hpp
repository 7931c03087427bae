#pragma once

#include "app/api_client.hpp"
#include "app/demo/processor.hpp"
#include "hsm/calculator.hpp"

namespace app {

/// Plays a chip card, and the PIN pad that it is put in, with random keys.
class ChipCard {
 public:
  explicit ChipCard(std::string_view pan);

  /// Gives the switch the same keys, and the card's PIN.
  [[nodiscard]] base::Result<> enrol(ApiClient& api, std::string_view card_id,
                                     std::string_view pin) const;

  /// The fields of a purchase in MZN, with the chip's next counter.
  [[nodiscard]] Processor::Fields pay(std::int64_t centavos, std::string_view pin);

 private:
  hsm::calculator::Chip chip_;
  hsm::calculator::ClearKey zone_key_;
  std::uint16_t counter_ = 0;
};

}  // namespace app
