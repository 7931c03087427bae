#pragma once

#include "hsm/session.hpp"
#include "issuing/event.hpp"

namespace issuing {

/// What the HSM made of a request's security data.
struct Verdicts {
  hsm::Verdict pin{};
  hsm::Verdict cryptogram{};
  hsm::Verdict cvv{};
  hsm::Verdict cvv2{};
  bool chip_verified_pin = false;

  /// For a device that gave no answer.
  [[nodiscard]] static Verdicts unknown() { return {.pin = hsm::Verdict::device_failed}; }
  [[nodiscard]] bool device_failed() const {
    using enum hsm::Verdict;
    return pin == device_failed || cryptogram == device_failed || cvv == device_failed ||
           cvv2 == device_failed;
  }
};

/// What a chip says that it signed. It counts only if the cryptogram passes.
struct ChipClaim {
  std::optional<base::Money> amount;
  std::uint16_t counter = 0;
  std::optional<std::uint8_t> psn;
  bool is_for_payment = true;  ///< Not if the chip declined it, or signed it as a refund.
};

/// A card message, with nothing secret in it.
struct Request {
  hsm::Fingerprint card;   ///< From hsm::CardHasher. It may be a device token's.
  hsm::Fingerprint token;  ///< If the network gave a device token beside the card.
  SourceId source;         ///< From `register_source`.
  Expiry expiry = 0;       ///< As the message or its track gave it; zero if neither did.
  /// The link has already answered it with `deadline_passed`: record that, and move no money.
  /// Advices and reversals ignore this.
  bool late = false;
  bool has_pan = true;                ///< If not, a processor's id names the card.
  base::InlineString<4> last_digits;  ///< Stored only if the card is unknown.
  /// The processor's results, and `not_checked` for the data that it left to us.
  Checks checks;
  std::uint8_t discretionary_digits =
      0;  ///< In its track; the most, if a CVV is known to be there.
  ChipClaim chip;
  Verdicts verdicts;       ///< See examination.hpp.
  ProgramRuling referral;  ///< See referral.hpp.
  Message message;
};

}  // namespace issuing
