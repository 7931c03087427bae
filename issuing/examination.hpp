#pragma once

#include <memory>

#include "hsm/session.hpp"
#include "issuing/request.hpp"

// A request's security data is checked off the writer. A step finds what to check it against, the
// HSM gives its verdicts, and the step that decides confirms that those references still stand.
namespace issuing {

struct Tables;

/// A request's secrets. Only the parts that its checks mark `not_checked` count.
struct Evidence {
  std::optional<base::Pan> pan;  ///< As the message has it, so it may be a device token's.
  hsm::PinBlock pin;
  hsm::ChipData chip;
  base::InlineString<3> service_code;
  hsm::Secret<24> discretionary_data;
  hsm::Secret<4> cvv2;
};

/// What the evidence is checked against, and which of it.
struct References {
  SecurityPolicy policy;
  hsm::SealedPinReference pin;
  hsm::VersionNumber cvk_version = 0;
  Expiry expiry = 0;
  std::uint8_t psn = 0;
  bool is_chip_track = false;  ///< So it has the iCVV.
  bool check_pin = false;
  bool check_cryptogram = false;
  bool check_cvv = false;
  bool check_cvv2 = false;
  bool by_token_number = false;
  /// With the card's sealed number, if the message lacks it.
  std::shared_ptr<const CardProfile> profile;

  /// Whether verdicts against one are good for the other.
  [[nodiscard]] bool same_as(const References& other) const;
};

/// Whether the request has anything that the HSM may have to check.
[[nodiscard]] bool has_evidence(const Request& request);

/// Empty if there is nothing that the HSM could check, for want of a card, a key or a PIN.
[[nodiscard]] std::optional<References> find_references(Tables& tables, const Request& request,
                                                        tables::Step& step);

struct Examined {
  Verdicts verdicts;
  hsm::IssuerAuthentication for_chip;  ///< If the cryptogram passed.
};

/// Waits for the device. `answer` is what `for_chip` tells the chip.
[[nodiscard]] Examined examine(hsm::Session& session, const hsm::Keyring& keys,
                               const Evidence& evidence, const References& references,
                               const hsm::ChipAnswer& answer);

}  // namespace issuing
