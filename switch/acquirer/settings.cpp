#include "switch/acquirer/settings.hpp"

#include <fmt/core.h>

#include "base/id.hpp"
#include "switch/key_exchange.hpp"

namespace switching {
namespace {

/// A fault of the link as a whole is reported at `key`.
void require_fields(const base::Section& section, std::string_view key, const Profile& profile,
                    iso8583::FieldSet fields) {
  for (const int field : fields) {
    if (profile.dialect->find(field) == nullptr)
      section.refuse(key, fmt::format("needs a dialect with field {}", field));
  }
}

CounterpartySettings read_counterparty(const base::Section& section, Profile& profile) {
  section.require("institution");
  CounterpartySettings other{section.text("institution").value_or(""),
                             section.boolean("closes_day").value_or(true)};
  if (section.has("institution") && !base::is_slug(other.institution))
    section.refuse("institution", base::slug_rule);
  profile.has_role = true;
  return other;
}

std::vector<std::string> read_prefixes(const base::Section& section) {
  auto prefixes = section.texts("prefixes").value_or(std::vector<std::string>());
  for (std::string& prefix : prefixes) {
    if (prefix == "*") {
      prefix.clear();
    } else if (!base::all_digits(prefix) || prefix.size() > IssuerSettings::max_prefix_digits) {
      section.refuse("prefixes", R"(must each be 1 to 11 digits, or "*" for any other card)");
    }
  }
  return prefixes;
}

}  // namespace

TerminalSettings read_terminal_settings(const base::Section& section, Profile& profile) {
  TerminalSettings terminals{
      .mac = read_mac_form(section, "mac_algorithm", "mac_bytes", *profile.dialect),
      .key_form = section.parsed("key_form", parse_key_form).value_or(hsm::KeyForm::ecb)};
  if (auto path = iso8583::FieldPath::parse(section.text("ksn").value_or("62"), *profile.dialect)) {
    terminals.ksn = *std::move(path);
  } else {
    section.refuse("ksn", "is not valid: " + path.error().message);
  }
  require_fields(section, "ksn", profile, {37, 38, 41, 48});
  profile.has_role = true;
  profile.echoed.insert(24);
  return terminals;
}

IssuerSettings read_issuer_settings(const base::Section& section, Profile& profile) {
  using namespace std::chrono_literals;
  IssuerSettings issuer{read_counterparty(section, profile),
                        section.text("acquirer_id").value_or(""), read_prefixes(section),
                        section.text("fallback").value_or("")};
  section.require("acquirer_id");
  if (section.has("acquirer_id") &&
      (!base::all_digits(issuer.acquirer_id) || issuer.acquirer_id.size() > 11)) {
    section.refuse("acquirer_id", "must be 1 to 11 digits");
  }
  issuer.answer_time = section.duration("answer_time", 10ms, 5min).value_or(issuer.answer_time);
  issuer.repeat_interval =
      section.duration("repeat_interval", 10ms, 1h).value_or(issuer.repeat_interval);
  require_fields(section, "institution", profile,
                 {2, 3, 4, 12, 32, 37, 41, 42, 49, profile.is_1993() ? 56 : 90});
  const auto& pin_block = profile.security.pin_block;
  if (profile.processor_id || (pin_block && !pin_block->is_whole_field()) ||
      !profile.network_functions.value_of(NetworkFunction::cutover)) {
    section.refuse("institution",
                   "needs a profile with no processor_id, and whole fields for the PIN block and "
                   "the cutover's code");
  }
  return issuer;
}

CounterpartySettings read_payer_settings(const base::Section& section, Profile& profile) {
  require_fields(section, "institution", profile, {4, 38, 43, 48, 49, 62, 103});
  profile.echoed = profile.echoed | iso8583::FieldSet{48, 103};
  return read_counterparty(section, profile);
}

}  // namespace switching
