#include "switch/profile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/invariant.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace switching {
namespace {

using namespace std::chrono_literals;
using base::Section;
using iso8583::FieldPath;

/// Card secrets, and what a reply must say for itself.
constexpr iso8583::FieldSet never_echoed{14, 35, 36, 38, 39, 45, 52, 54, 55, 64, 128};

constexpr std::pair<std::string_view, Flag Flags::*> flag_names[] = {
    {"partial_approval", &Flags::partial_approval},
    {"increment", &Flags::increment},
    {"replacement", &Flags::replacement},
    {"preauthorization", &Flags::preauthorization},
    {"inquiry", &Flags::inquiry},
    {"ecommerce", &Flags::ecommerce},
    {"partial_reversal", &Flags::partial_reversal}};

std::string_view name_of(NetworkFunction function) {
  return base::name_among({"unknown", "sign_on", "sign_off", "echo", "cutover", "key_exchange"},
                          function);
}

std::string_view name_of(CheckResult result) {
  return base::name_among({"unlisted", "passed", "failed", "absent", "attempted"}, result);
}

constexpr std::pair<std::string_view, issuing::Check issuing::Checks::*> check_names[] = {
    {"pin", &issuing::Checks::pin},
    {"cryptogram", &issuing::Checks::cryptogram},
    {"cvv", &issuing::Checks::cvv},
    {"cvv2", &issuing::Checks::cvv2},
    {"authentication", &issuing::Checks::authentication}};

void gather_security_fields(Profile& profile) {
  SecurityFields& security = profile.security;
  security.secret = {};
  for (const auto& path : {security.pin_block, security.cvv2, security.device_token}) {
    if (path) security.secret.insert(path->field());
  }
  for (const int field : security.secret) profile.echoed.erase(field);
  security.all = security.secret | iso8583::FieldSet{35, 45};
  if (profile.chip_data) security.all.insert(profile.chip_data->field());
  for (const ProcessorCheck& check : security.processor_checks) {
    if (check.results.path) security.all.insert(check.results.path->field());
  }
}

class ProfileReader {
 public:
  /// A built-in profile may name fields that a user's dialect lacks. Those never arrive.
  ProfileReader(Profile& profile, bool builtin) : profile_(profile), builtin_(builtin) {}

  void read(const Section& section) {
    read_path(section, "processor_id", profile_.processor_id);
    read_path(section, "chip_data", profile_.chip_data);
    read_trace_id(section);
    read_merchant_country(section);
    read_security(section);
    read_reply_fields(section);
    read_repeats(section);
    read_boolean(section, "totals_close_period", profile_.totals_close_period);
    read_session(section.table("session"));
    const Section flags = section.table("flags");
    for (const auto& [name, flag] : flag_names) read_flag(flags.table(name), profile_.flags.*flag);
    read_lookup(section.table("processing_codes"), profile_.operations,
                issuing::Operation::balance_inquiry);
    read_lookup(section.table("entry_modes"), profile_.entry_modes, issuing::EntryMode::on_file);
    read_lookup(section.table("network_codes"), profile_.network_functions,
                NetworkFunction::key_exchange);
    if (auto codes = section.texts("approval_codes")) profile_.approval_codes = *std::move(codes);
    amend_response_codes(profile_, section.table("response_codes"));
    gather_security_fields(profile_);
  }

  void read_flag(const Section& section, Flag& flag) const {
    read_path(section, "field", flag.path);
    read_values(section, "values", flag, true);
    if (section.has("field") && flag.path) section.require("values");
    if (section.has("values") && !flag.path) section.require("field");
  }

 private:
  static void read_boolean(const Section& section, std::string_view key, bool& value) {
    value = section.boolean(key).value_or(value);
  }

  std::optional<FieldPath> parse_path(const Section& section, std::string_view key,
                                      std::string_view text) const {
    auto path = FieldPath::parse(text, *profile_.dialect);
    if (path) return *std::move(path);
    if (!builtin_) section.refuse(key, "is not valid: " + path.error().message);
    return std::nullopt;
  }

  /// Empty text means nowhere.
  void read_path(const Section& section, std::string_view key,
                 std::optional<FieldPath>& path) const {
    const auto text = section.text(key);
    if (text) path = text->empty() ? std::nullopt : parse_path(section, key, *text);
  }

  void read_trace_id(const Section& section) {
    const auto parts = section.texts("trace_id");
    if (!parts) return;
    profile_.trace_id.clear();
    for (const std::string& text : *parts) {
      auto path = parse_path(section, "trace_id", text);
      if (!path) return;
      if (holds_card_data(path->field())) {
        if (!builtin_) section.refuse("trace_id", "is stored, so it may not come from card data");
        return;
      }
      profile_.trace_id.push_back(*std::move(path));
    }
  }

  void read_merchant_country(const Section& section) {
    const auto places = section.texts("merchant_country");
    if (!places) return;
    profile_.merchant_country.clear();
    for (const std::string& text : *places) {
      auto path = parse_path(section, "merchant_country", text);
      if (path) profile_.merchant_country.push_back(*std::move(path));
    }
  }

  void read_security(const Section& section) {
    SecurityFields& security = profile_.security;
    read_path(section, "pin_block", security.pin_block);
    read_path(section, "ksn", security.ksn);
    read_path(section, "cvv2", security.cvv2);
    read_path(section, "device_token", security.device_token);
    const Section checks = section.table("processor_checks");
    for (const auto& [name, check] : check_names) {
      if (checks.has(name)) read_processor_check(checks.table(name), check);
    }
  }

  void read_processor_check(const Section& section, issuing::Check issuing::Checks::* check) {
    std::vector<ProcessorCheck>& all = profile_.security.processor_checks;
    std::erase_if(all, [&](const ProcessorCheck& earlier) { return earlier.check == check; });
    ProcessorCheck declared{check};
    const bool may_be_attempted = check == &issuing::Checks::authentication;
    section.require("field");
    read_lookup(section, declared.results,
                may_be_attempted ? CheckResult::attempted : CheckResult::absent);
    if (!declared.results.path) return;
    section.require("passed");
    all.push_back(std::move(declared));
  }

  [[nodiscard]] bool holds_card_data(int field) const {
    const auto secrecy = profile_.dialect->fields[static_cast<std::size_t>(field)].secrecy;
    return field == 55 || secrecy == iso8583::Secrecy::card_number ||
           secrecy == iso8583::Secrecy::secret;
  }

  void read_reply_fields(const Section& section) {
    const auto fields = section.integers("reply_fields", iso8583::first_field, iso8583::last_field);
    if (!fields) return;
    profile_.echoed = {11};
    for (const std::int64_t field : *fields) profile_.echoed.insert(static_cast<int>(field));
    for (const int field : profile_.echoed& never_echoed) {
      section.refuse("reply_fields", fmt::format("may not include field {}", field));
    }
  }

  void read_repeats(const Section& section) {
    const auto stamp = section.text("repeats_known_by");
    if (!stamp) return;
    profile_.repeats_by_local_time = *stamp == "local_time";
    if (*stamp != "local_time" && *stamp != "transmission_time") {
      section.refuse("repeats_known_by", R"(must be "transmission_time" or "local_time")");
    }
  }

  void read_session(const Section& section) {
    SessionRules& rules = profile_.session;
    read_boolean(section, "require_sign_on", rules.require_sign_on);
    read_boolean(section, "send_sign_on", rules.send_sign_on);
    read_boolean(section, "send_echo", rules.send_echo);
    rules.sign_on_retry = section.duration("sign_on_retry", 10ms, 1h).value_or(rules.sign_on_retry);
    rules.echo_interval = section.duration("echo_interval", 10ms, 1h).value_or(rules.echo_interval);
    rules.missed_echoes =
        static_cast<int>(section.integer("missed_echoes", 1, 100).value_or(rules.missed_echoes));
  }

  /// Replaces the values that have this meaning, and takes them from any other.
  template <class Meaning>
  static void read_values(const Section& section, std::string_view key, Lookup<Meaning>& lookup,
                          Meaning meaning) {
    const auto values = section.texts(key);
    if (!values) return;
    std::erase_if(lookup.entries, [&](const auto& entry) { return entry.meaning == meaning; });
    const bool binary = lookup.path && lookup.path->type() == iso8583::FieldType::binary;
    for (const std::string& written : *values) {
      const std::string value = binary ? base::from_hex(written).value_or("") : written;
      if (value.empty()) {
        return section.refuse(
            key, binary ? "must be in hex, as the field is binary" : "may not have an empty value");
      }
      std::erase_if(lookup.entries, [&](const auto& entry) { return entry.value == value; });
      lookup.entries.push_back({value, meaning});
    }
  }

  /// The keys are the names of the meanings from 1 to `last`.
  template <class Meaning>
  void read_lookup(const Section& section, Lookup<Meaning>& lookup, Meaning last) const {
    read_path(section, "field", lookup.path);
    for (int number = 1; number <= static_cast<int>(last); ++number) {
      const auto meaning = static_cast<Meaning>(number);
      read_values(section, name_of(meaning), lookup, meaning);
    }
  }

  Profile& profile_;
  bool builtin_;
};

}  // namespace

Profile default_profile(std::shared_ptr<const iso8583::Dialect> dialect) {
  Profile profile{.dialect = std::move(dialect)};
  const std::string_view name = profile.is_1993() ? "iso93.toml" : "iso87.toml";
  const auto files = builtin_profiles();
  const auto file = std::ranges::find(files, name, &base::EmbeddedFile::name);
  base::invariant(file != files.end(), "each edition has a built-in profile");
  const auto section = Section::parse(file->content, std::string(name));
  base::invariant(section.has_value(), "a built-in profile is TOML");
  ProfileReader(profile, true).read(*section);
  return profile;
}

Flag parse_flag(const Profile& profile, const base::Section& section) {
  Profile scratch{.dialect = profile.dialect};
  Flag flag;
  ProfileReader(scratch, false).read_flag(section, flag);
  return flag;
}

base::Result<> check_secret_places(const Profile& profile) {
  constexpr iso8583::FieldSet stored{3,  4,  6,  7,  11, 12, 13, 18, 26, 30,
                                     32, 37, 38, 41, 42, 43, 54, 56, 90, 95};
  const SecurityFields& security = profile.security;
  for (const auto& [name, path] : {std::pair{"pin_block", &security.pin_block},
                                   {"cvv2", &security.cvv2},
                                   {"device_token", &security.device_token}}) {
    if (!path->has_value()) continue;
    const FieldPath& secret = **path;
    const auto overlaps = [&](const FieldPath& other) { return secret.overlaps(other); };
    const std::string_view clash = stored.contains(secret.field())                   ? "a field"
                                   : std::ranges::any_of(profile.trace_id, overlaps) ? "trace_id"
                                   : std::ranges::any_of(profile.merchant_country, overlaps)
                                       ? "merchant_country"
                                       : "";
    if (clash.empty()) continue;
    return base::fail(
        base::ErrorCode::invalid_value, "",
        fmt::format("{} is secret, but shares its place with {}, which is stored", name, clash));
  }
  return {};
}

void amend_profile(Profile& profile, const base::Section& section) {
  ProfileReader(profile, false).read(section);
}

}  // namespace switching
