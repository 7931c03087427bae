#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "switch/profile.hpp"

namespace switching {
namespace {

using base::Section;
using issuing::Reason;

constexpr std::pair<std::string_view, ResponseCode ResponseCodes::*> other_codes[] = {
    {"network_accepted", &ResponseCodes::network_accepted},
    {"in_balance", &ResponseCodes::in_balance},
    {"out_of_balance", &ResponseCodes::out_of_balance}};

bool answers_a_message(Reason reason) { return reason < Reason::hold_expired; }

/// The standard's own approvals count whatever the profile says.
bool means_approved(const Profile& profile, std::string_view code) {
  constexpr std::string_view standard[] = {"00", "08", "10", "11", "16", "85"};
  return std::ranges::count(standard, code) != 0 || (code.size() == 3 && code.starts_with("00")) ||
         profile.is_approval_code(code);
}

bool means_accepted(const Profile& profile, std::string_view code) {
  constexpr std::string_view acknowledgements[] = {"400", "800", "900", "901"};
  return means_approved(profile, code) || std::ranges::count(acknowledgements, code) != 0;
}

/// Why the code would tell the peer the opposite of what happened to the money; else empty.
std::string_view contradiction(const Profile& profile, Reason reason, std::string_view code) {
  if (issuing::is_approval(reason)) {
    return means_approved(profile, code) ? "" : "is an approval, so it needs an approval code";
  }
  if (issuing::is_decline(reason)) {
    return means_accepted(profile, code) ? "is a decline, so it may not have an approval code" : "";
  }
  const bool moved_nothing = reason == Reason::original_not_found ||
                             reason == Reason::nothing_to_reverse ||
                             reason == Reason::advice_not_applied;
  return moved_nothing || means_accepted(profile, code)
             ? ""
             : "has taken effect, so it needs a code that accepts the message";
}

bool read_code(const Section& section, std::string_view key, ResponseCode& code) {
  const auto text = section.text(key);
  if (!text) return false;
  const auto plain = [](char c) { return base::is_digit(c) || (c >= 'A' && c <= 'Z'); };
  const std::string upper = base::to_upper(*text);
  if (upper.empty() || upper.size() > ResponseCode::capacity ||
      !std::ranges::all_of(upper, plain)) {
    section.refuse(key, "must be 1 to 4 letters or digits");
    return false;
  }
  code = std::string_view(upper);
  return true;
}

void read_pair(const Section& codes, std::string_view key, ResponseCodes::Pair& pair) {
  if (codes.has_table(key)) {
    read_code(codes.table(key), "usual", pair.usual);
    read_code(codes.table(key), "reversal", pair.reversal);
  } else if (read_code(codes, key, pair.usual)) {
    pair.reversal = pair.usual;
  }
}

tl::unexpected<base::Error> unfit(std::string cause) {
  return base::fail(base::ErrorCode::invalid_value, "", std::move(cause));
}

base::Result<> check_fit(const iso8583::Format& format, std::string_view name,
                         std::string_view code) {
  const bool fits =
      format.prefix_digits == 0 ? code.size() == format.length : code.size() <= format.length;
  if (fits && (format.type == iso8583::FieldType::text || base::all_digits(code))) return {};
  return unfit(fmt::format("the response code of {} does not fit the dialect's field 39", name));
}

base::Result<> check_reason(const Profile& profile, const iso8583::Format& format,
                            const issuing::ReasonText& text) {
  for (const bool reversal : {false, true}) {
    const std::string_view code = profile.response_codes.of(text.reason, reversal);
    if (auto fit = check_fit(format, text.name, code); !fit) return fit;
    // A later `approval_codes` can contradict a code that was fine when it was read.
    if (const auto cause = contradiction(profile, text.reason, code); !cause.empty()) {
      return unfit(fmt::format("{} {}", text.name, cause));
    }
  }
  return {};
}

}  // namespace

void amend_response_codes(Profile& profile, const Section& codes) {
  for (const auto& [name, code] : other_codes) read_code(codes, name, profile.response_codes.*code);
  for (const issuing::ReasonText& text : issuing::all_reasons()) {
    if (!answers_a_message(text.reason) || !codes.has(text.name)) continue;
    auto& pair = profile.response_codes.by_reason[static_cast<std::size_t>(text.reason)];
    read_pair(codes, text.name, pair);
    for (const ResponseCode& code : {pair.usual, pair.reversal}) {
      const std::string_view cause = contradiction(profile, text.reason, code.view());
      if (!cause.empty()) codes.refuse(text.name, cause);
    }
  }
}

base::Result<> check_profile(const Profile& profile) {
  const iso8583::FieldSpec* response = profile.dialect->find(39);
  if (response == nullptr || profile.dialect->find(11) == nullptr) {
    return unfit("the dialect must define fields 11 and 39");
  }
  for (const issuing::ReasonText& text : issuing::all_reasons()) {
    if (!answers_a_message(text.reason)) continue;
    if (auto checked = check_reason(profile, response->format, text); !checked) return checked;
  }
  for (const auto& [name, code] : other_codes) {
    auto fit = check_fit(response->format, name, (profile.response_codes.*code).view());
    if (!fit) return fit;
  }
  const auto& functions = profile.network_functions;
  if ((profile.session.send_sign_on && !functions.value_of(NetworkFunction::sign_on)) ||
      (profile.session.send_echo && !functions.value_of(NetworkFunction::echo))) {
    return unfit("sending a sign-on or an echo needs its network code, in a field of its own");
  }
  return {};
}

}  // namespace switching
