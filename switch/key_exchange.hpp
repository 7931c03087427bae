#pragma once

#include "hsm/session.hpp"
#include "switch/card_message.hpp"
#include "switch/mac.hpp"

// A peer changes the link's PIN key or MAC key by a network message. It sends the new key under a
// KEK or, by sending none, asks us for one.
namespace switching {

struct KeyExchangeSettings {
  hsm::KeyName kek;
  hsm::KeyForm form = hsm::KeyForm::tr31;
  std::optional<iso8583::FieldPath> field;
  Flag is_for_mac;  ///< Unless a key block says what it is for.
};

[[nodiscard]] base::Result<hsm::KeyForm> parse_key_form(std::string_view name);

/// Reads a [link.key_exchange] table, and leaves any fault for its `check`.
[[nodiscard]] KeyExchangeSettings read_key_exchange_settings(const base::Section& section,
                                                             const Profile& profile);

struct KeyChange {
  hsm::KeyName name;
  hsm::KeyUsage usage{};
  hsm::Algorithm algorithm{};  ///< Of a key that we make.
  hsm::MacAlgorithm mac_algorithm{};
  hsm::KeyName kek;
  hsm::KeyForm form{};
  std::string encrypted;  ///< Empty if we are to make it.
  std::string check_value;
  std::string request;                  ///< Names a message that asks us to make it.
  std::optional<hsm::WrappedKey> made;  ///< For that message's first copy.
};

/// Pure. `mac` is null on a link that has none.
[[nodiscard]] base::Result<KeyChange, BadField> read_key_change(const KeyExchangeSettings& settings,
                                                                const Profile& profile,
                                                                const MacSettings* mac,
                                                                const iso8583::Message& message);

struct ChangedKey {
  hsm::WrappedKey key;
  std::string for_peer;  ///< If we made it: as the peer would have sent it, in text.
};

/// Waits for the device.
[[nodiscard]] base::Result<ChangedKey> change_key(hsm::Session& session, const KeyChange& change);

void write_key(const KeyExchangeSettings& settings, const ChangedKey& changed,
               iso8583::Message& reply);

}  // namespace switching
