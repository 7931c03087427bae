#pragma once

#include "acquiring/days.hpp"
#include "acquiring/routing.hpp"
#include "switch/acquirer/settings.hpp"

// What we send to an issuer in its own dialect and edition, and what its replies mean. Pure.
namespace switching {

/// What a terminal has read of a card. Only this goes on to the card's issuer.
struct CardReading {
  CardReading() = default;
  CardReading(const Profile& terminals, const iso8583::Message& message, issuing::EntryMode mode);
  CardReading(CardReading&&) = default;
  CardReading& operator=(CardReading&&) = default;
  ~CardReading() { ::explicit_bzero(chip.data(), chip.size()); }

  issuing::EntryMode entry_mode{};
  base::InlineString<3> entry_code;  ///< Field 22 of 1987.
  base::InlineString<3> sequence_number;
  hsm::Secret<4> expiry;
  hsm::Secret<40> track2;
  hsm::Secret<80> track1;
  hsm::Secret<4> cvv2;
  std::string chip;
};

/// `pin` is under the link's key, or empty.
void write_request(const Profile& profile, const IssuerSettings& issuer,
                   const acquiring::Outgoing& request, const base::Pan& pan,
                   const CardReading& card, std::string_view pin, iso8583::Message& out);
/// `pan` is ignored for a cutover and for totals.
void write_advice(const Profile& profile, const IssuerSettings& issuer,
                  const acquiring::Advice& advice, std::string_view pan, bool is_repeat,
                  iso8583::Message& out);

/// The second digit of the MTI that it goes with.
[[nodiscard]] char class_of(issuing::Kind kind);
[[nodiscard]] char class_of(const acquiring::Advice& advice);

/// Whether it may mean that the issuer has held or moved money.
[[nodiscard]] bool may_approve(const Profile& profile, const iso8583::Message& reply);
[[nodiscard]] acquiring::IssuersAnswer read_issuers_answer(const Profile& profile,
                                                           base::Money asked,
                                                           const iso8583::Message& reply);
[[nodiscard]] acquiring::Acknowledgement read_acknowledgement(const Profile& profile,
                                                              acquiring::Topic topic,
                                                              const iso8583::Message& reply);

/// Field 43, as the edition lays it out.
[[nodiscard]] std::string name_and_place(const Profile& profile,
                                         const acquiring::Acceptor& acceptor);

}  // namespace switching
