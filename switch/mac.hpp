#pragma once

#include <optional>
#include <string>

#include "base/settings.hpp"
#include "hsm/session.hpp"
#include "iso8583/dialect.hpp"
#include "iso8583/message.hpp"

// A MAC covers a message's bytes from its MTI up to the MAC's own field, which is its last: 128 if
// there is a second bitmap, and else 64. Pure.
namespace switching {

struct MacSettings {
  hsm::MacScheme scheme;
  std::size_t bytes = 8;  ///< Any rest of the field is zeros when sent, and ignored when read.
  bool on_key_exchange = true;
};

/// Reads a [link.mac] table, and leaves any fault for its `check`.
[[nodiscard]] MacSettings read_mac_settings(const base::Section& section,
                                            const iso8583::Dialect& dialect);

/// The same for the algorithm and the size alone, which have these keys.
[[nodiscard]] MacSettings read_mac_form(const base::Section& section,
                                        std::string_view algorithm_key, std::string_view bytes_key,
                                        const iso8583::Dialect& dialect);

struct MacParts {
  std::string_view covered;
  std::string_view mac;
};

/// `bytes` are `message` on the wire. Empty if it does not end with a MAC.
[[nodiscard]] std::optional<MacParts> find_mac(const MacSettings& settings,
                                               const iso8583::Dialect& dialect,
                                               const iso8583::Message& message,
                                               std::string_view bytes);

/// With an empty `mac` it only makes room, so that the bitmap is final.
void set_mac(const MacSettings& settings, const iso8583::Dialect& dialect, std::string_view mac,
             iso8583::Message& message);
void clear_mac(iso8583::Message& message);

}  // namespace switching
