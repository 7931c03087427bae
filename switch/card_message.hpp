#pragma once

#include <optional>
#include <string_view>

#include "base/pan.hpp"
#include "issuing/decide.hpp"
#include "switch/profile.hpp"

// From ISO fields to what they mean. Pure, and nothing here allocates.
namespace switching {

/// A field that decodes, but is missing or makes no sense.
struct BadField {
  int field = 0;
  std::string_view cause;  ///< A literal.

  friend bool operator==(const BadField&, const BadField&) = default;
};

/// How a message names its card, in the clear: one of the two.
struct CardName {
  std::optional<base::Pan> pan;
  base::InlineString<issuing::max_processor_id_bytes> processor_id;
};

/// A message's own trace number, time and acquirer, with the kind `none`.
[[nodiscard]] issuing::MessageName read_name(const Profile& profile,
                                             const iso8583::Message& message);

/// `none` if the field is absent or holds no currency. It may be in digits or letters.
[[nodiscard]] base::Currency read_currency(const iso8583::Message& message, int field);

/// Fills in `card`, and all of `request` but its `card` and `source`. An advice or a reversal is
/// refused only if its card or its amount cannot be told.
[[nodiscard]] base::Result<void, BadField> read_card_message(const Profile& profile,
                                                             const iso8583::Message& message,
                                                             issuing::Kind kind, CardName& card,
                                                             issuing::Request& request);

}  // namespace switching
