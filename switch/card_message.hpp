#pragma once

#include <optional>
#include <string_view>

#include "base/pan.hpp"
#include "issuing/examination.hpp"
#include "switch/profile.hpp"

// From ISO fields to what they mean. Pure.
namespace switching {

/// A field that decodes, but is missing or makes no sense.
struct BadField {
  int field = 0;
  std::string_view cause;  ///< A literal.

  friend bool operator==(const BadField&, const BadField&) = default;
};

/// What a message has of its card in the clear. One of the first two names it.
struct CardData {
  std::optional<base::Pan> pan;
  base::InlineString<issuing::max_processor_id_bytes> processor_id;
  std::optional<base::Pan> token;
  issuing::Evidence evidence;
};

/// A message's own trace number, time and acquirer, with the kind `none`.
[[nodiscard]] issuing::MessageName read_name(const Profile& profile,
                                             const iso8583::Message& message);

/// As the number MMDDhhmmss; zero if it has none.
[[nodiscard]] std::uint64_t read_local_time(const Profile& profile,
                                            const iso8583::Message& message);
/// The message that it names, if it names any part of one.
[[nodiscard]] std::optional<issuing::MessageName> read_original(const Profile& profile,
                                                                const iso8583::Message& message);

/// `none` if the field is absent or holds no currency. It may be in digits or letters.
[[nodiscard]] base::Currency read_currency(const iso8583::Message& message, int field);

/// Fills in `card`, and all of `request` but its hashes, its source and its verdicts. An advice or
/// a reversal is refused only if its card or its amount cannot be told.
[[nodiscard]] base::Result<void, BadField> read_card_message(const Profile& profile,
                                                             const iso8583::Message& message,
                                                             issuing::Kind kind, CardData& card,
                                                             issuing::Request& request);

}  // namespace switching
