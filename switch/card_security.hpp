#pragma once

#include "switch/card_message.hpp"

namespace switching {

/// Fills in the request's checks, chip claim and expiry, and the card's evidence and token. Only a
/// request is refused for what is found here. Pure.
[[nodiscard]] std::optional<BadField> read_security(const Profile& profile,
                                                    const iso8583::Message& message, CardData& card,
                                                    issuing::Request& request);

/// What is known of the response to a request, for its chip.
[[nodiscard]] hsm::ChipAnswer chip_answer(const Profile& profile, issuing::Reason reason);

/// Adds tag 91 to a reply, if the link has a whole field for chip data.
void write_chip_reply(const Profile& profile, const hsm::IssuerAuthentication& authentication,
                      iso8583::Message& reply);

/// Track 2, or the same in tag 57 as hex: the number, and all that follows the separator.
struct Track {
  std::string_view pan;
  std::string_view rest;
};
[[nodiscard]] Track split_track2(std::string_view text);

}  // namespace switching
