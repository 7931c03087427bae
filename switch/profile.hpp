#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/embedded.hpp"
#include "base/inline_string.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "hsm/pin.hpp"
#include "iso8583/field_path.hpp"
#include "issuing/checks.hpp"
#include "issuing/message.hpp"
#include "issuing/reason.hpp"

namespace switching {

/// What the values at one place in a message mean. Any other value, or none, means `Meaning{}`.
template <class Meaning>
struct Lookup {
  struct Entry {
    std::string value;
    Meaning meaning;
  };

  std::optional<iso8583::FieldPath> path;
  std::vector<Entry> entries;

  [[nodiscard]] Meaning find(const iso8583::Message& message, iso8583::Scratch& scratch) const {
    if (!path || !message.has(path->field())) return {};
    std::string_view value = path->find(message, scratch).value_or("");
    if (path->type() != iso8583::FieldType::binary) {
      while (value.ends_with(' ')) value.remove_suffix(1);
    }
    for (const Entry& entry : entries) {
      if (entry.value == value) return entry.meaning;
    }
    return {};
  }

  /// The value to send for a meaning. Empty if it has none, or the path is only part of a field.
  [[nodiscard]] std::optional<std::string_view> value_of(Meaning meaning) const {
    if (!path || !path->is_whole_field()) return std::nullopt;
    for (const Entry& entry : entries) {
      if (entry.meaning == meaning) return entry.value;
    }
    return std::nullopt;
  }
};

using Flag = Lookup<bool>;

struct Flags {
  Flag partial_approval;
  Flag increment;
  Flag replacement;
  Flag preauthorization;
  Flag inquiry;
  Flag ecommerce;
  Flag partial_reversal;  ///< Field 4 is the amount to take off, and field 30 the original.
};

enum class NetworkFunction : std::uint8_t {
  unknown,
  sign_on,
  sign_off,
  echo,
  cutover,
  key_exchange
};

/// What a processor says of a check that it made.
enum class CheckResult : std::uint8_t { unlisted, passed, failed, absent, attempted };

struct ProcessorCheck {
  issuing::Check issuing::Checks::* check = nullptr;
  Lookup<CheckResult> results;
};

/// Where a message has its security data, beside its tracks and its chip data.
struct SecurityFields {
  hsm::KeyName pin_key;  ///< Empty if the link has none.
  hsm::PinFormat pin_format = hsm::PinFormat::iso0;
  std::optional<iso8583::FieldPath> pin_block;
  std::optional<iso8583::FieldPath> ksn;  ///< With it, `pin_key` is a DUKPT base key.
  std::optional<iso8583::FieldPath> cvv2;
  std::optional<iso8583::FieldPath> device_token;
  std::vector<ProcessorCheck> processor_checks;
  iso8583::FieldSet all;     ///< A message with none of these has no security data.
  iso8583::FieldSet secret;  ///< Neither echoed nor shown, whatever the dialect says.
};

using ResponseCode = base::InlineString<4>;

struct ResponseCodes {
  /// The 1993 edition acknowledges a reversal with another code than an advice.
  struct Pair {
    ResponseCode usual;
    ResponseCode reversal;
  };

  std::array<Pair, 256> by_reason;
  ResponseCode network_accepted;
  ResponseCode in_balance;
  ResponseCode out_of_balance;

  [[nodiscard]] std::string_view of(issuing::Reason reason, bool reversal = false) const {
    const Pair& pair = by_reason[static_cast<std::size_t>(reason)];
    return (reversal ? pair.reversal : pair.usual).view();
  }
};

struct SessionRules {
  bool require_sign_on = false;
  bool send_sign_on = false;
  std::chrono::milliseconds sign_on_retry{};
  bool send_echo = false;
  std::chrono::milliseconds echo_interval{};
  int missed_echoes = 0;
};

/// What a link's messages mean. Any number of threads may read one.
struct Profile {
  std::shared_ptr<const iso8583::Dialect> dialect;
  /// Without it, the card is named by its number in field 2 or else in track 2.
  std::optional<iso8583::FieldPath> processor_id;
  std::optional<iso8583::FieldPath> chip_data;
  std::vector<iso8583::FieldPath> trace_id;
  std::vector<iso8583::FieldPath> merchant_country;  ///< The first that names one counts.
  SecurityFields security;
  Flags flags;
  Lookup<issuing::Operation> operations;
  Lookup<issuing::EntryMode> entry_modes;
  Lookup<NetworkFunction> network_functions;
  std::vector<std::string> approval_codes;
  ResponseCodes response_codes;
  iso8583::FieldSet echoed;
  bool repeats_by_local_time = false;
  bool totals_close_period = false;
  bool carries_transfers = false;  ///< In place of card messages.
  bool has_role = false;           ///< Then its role reads them.
  SessionRules session;

  [[nodiscard]] bool is_1993() const { return dialect->edition == iso8583::Edition::iso1993; }
  [[nodiscard]] bool is_approval_code(std::string_view code) const {
    return std::ranges::count(approval_codes, code) != 0;
  }
};

/// The files of config/profiles/.
[[nodiscard]] std::span<const base::EmbeddedFile> builtin_profiles();

/// The built-in profile of the dialect's edition, less the fields that the dialect lacks.
[[nodiscard]] Profile default_profile(std::shared_ptr<const iso8583::Dialect> dialect);

/// Both replace what the section gives, and leave any fault for its `check`.
void amend_profile(Profile& profile, const base::Section& section);
void amend_response_codes(Profile& profile, const base::Section& codes);

/// A table of `field` and `values`. It leaves any fault for the section's `check`.
[[nodiscard]] Flag parse_flag(const Profile& profile, const base::Section& section);

/// Once all is amended: fails, with an empty place, if a secret lies where something stored is
/// read.
[[nodiscard]] base::Result<> check_secret_places(const Profile& profile);

/// Once all is amended: fails, with an empty place, unless the dialect can carry every reply.
[[nodiscard]] base::Result<> check_profile(const Profile& profile);

}  // namespace switching
