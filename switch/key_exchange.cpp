#include "switch/key_exchange.hpp"

#include <fmt/core.h>

#include "base/id.hpp"

namespace switching {
namespace {

using hsm::KeyForm;
using hsm::KeyUsage;

constexpr std::size_t sent_check_value_bytes = 3;

/// A bare key is 16, 24 or 32 bytes, and then 2 to 5 of its check value. Without those, a key that
/// was garbled or sent under another KEK would replace a good one.
bool split_bare_key(std::string_view bytes, KeyChange& change) {
  const std::size_t key_size = bytes.size() / 8 * 8;
  const std::size_t check_size = bytes.size() - key_size;
  if (key_size < 16 || key_size > 32 || check_size < 2 || check_size > 5) return false;
  change.encrypted = bytes.substr(0, key_size);
  change.check_value = bytes.substr(key_size);
  return true;
}

/// One that does not would push out the key that works.
bool suits(const hsm::WrappedKey& key, const KeyChange& change) {
  using enum hsm::KeyMode;
  if (change.usage == KeyUsage::pin) {
    return key.algorithm == change.algorithm && key.limits.allows(inbound);
  }
  return may_use_mac_key(key, inbound, change.mac_algorithm) &&
         may_use_mac_key(key, outbound, change.mac_algorithm);
}

}  // namespace

base::Result<KeyForm> parse_key_form(std::string_view name) {
  if (name == "tr31") return KeyForm::tr31;
  if (name == "ecb") return KeyForm::ecb;
  return base::fail(base::ErrorCode::invalid_value, "", "must be tr31 or ecb");
}

KeyExchangeSettings read_key_exchange_settings(const base::Section& section,
                                               const Profile& profile) {
  KeyExchangeSettings settings;
  section.require("kek");
  const std::string kek = section.text("kek").value_or("");
  if (section.has("kek") && !base::is_slug(kek)) section.refuse("kek", base::slug_rule);
  settings.kek = std::string_view(kek);
  settings.form = section.parsed("form", parse_key_form).value_or(KeyForm::tr31);
  const auto path =
      iso8583::FieldPath::parse(section.text("field").value_or("48"), *profile.dialect);
  if (path) {
    settings.field = *path;
  } else {
    section.refuse("field", "is not valid: " + path.error().message);
  }
  settings.is_for_mac = parse_flag(profile, section.table("is_for_mac"));
  return settings;
}

base::Result<KeyChange, BadField> read_key_change(const KeyExchangeSettings& settings,
                                                  const Profile& profile, const MacSettings* mac,
                                                  const iso8583::Message& message) {
  if (!settings.field) return tl::unexpected(BadField{70, "the link has no field for keys"});
  const iso8583::FieldPath& path = *settings.field;
  const auto refuse = [&](std::string_view cause) {
    return tl::unexpected(BadField{path.field(), cause});
  };
  iso8583::Scratch scratch;
  bool is_for_mac = settings.is_for_mac.find(message, scratch);
  const bool is_binary = path.type() == iso8583::FieldType::binary;
  std::string_view sent = path.find(message, scratch).value_or("");
  if (!is_binary) sent = base::trim(sent);

  KeyChange change{.kek = settings.kek, .form = settings.form};
  if (sent.empty()) {
    if (!path.is_whole_field()) return refuse("it must hold the new key");
  } else if (settings.form == KeyForm::tr31) {
    constexpr std::size_t usage_place = 5;
    change.encrypted = sent;
    is_for_mac = sent.size() > usage_place && sent[usage_place] == 'M';
  } else if (!split_bare_key(is_binary ? std::string(sent) : base::from_hex(sent).value_or(""),
                             change)) {
    return refuse("it must hold a key of 16, 24 or 32 bytes and then its check value");
  }

  const SecurityFields& security = profile.security;
  if (is_for_mac && mac == nullptr) return refuse("it is a MAC key, and the link has no MAC");
  if (!is_for_mac && (security.pin_key.empty() || security.ksn)) {
    return refuse("it is a PIN key, and the link has no zone key");
  }
  const bool is_aes = is_for_mac ? mac->scheme.algorithm == hsm::MacAlgorithm::cmac
                                 : security.pin_format == hsm::PinFormat::iso4;
  change.name = is_for_mac ? mac->scheme.key : security.pin_key;
  change.usage = is_for_mac ? KeyUsage::mac : KeyUsage::pin;
  change.algorithm = is_aes ? hsm::Algorithm::aes : hsm::Algorithm::tdes;
  if (is_for_mac) change.mac_algorithm = mac->scheme.algorithm;
  if (sent.empty()) {
    const issuing::MessageName name = read_name(profile, message);
    change.request = fmt::format("{} {} {}", name.sent, name.stan, name.acquirer);
  }
  return change;
}

base::Result<ChangedKey> change_key(hsm::Session& session, const KeyChange& change) {
  if (!change.encrypted.empty()) {
    return session
        .import_key(change.kek, change.form, change.encrypted, change.usage, change.check_value)
        .and_then([&](hsm::WrappedKey key) -> base::Result<ChangedKey> {
          if (suits(key, change)) return ChangedKey{std::move(key)};
          return base::fail(base::ErrorCode::invalid_value, "",
                            "its algorithm or mode of use does not suit the link");
        });
  }
  const auto key = change.made ? base::Result<hsm::WrappedKey>(*change.made)
                               : session.generate_key(change.usage, change.algorithm);
  if (!key) return base::fail(key);
  return session.export_key(change.kek, change.form, *key).map([&](std::string encrypted) {
    if (change.form == KeyForm::ecb) {
      encrypted = base::to_hex(encrypted + key->check_value.substr(0, sent_check_value_bytes));
    }
    return ChangedKey{*key, std::move(encrypted)};
  });
}

void write_key(const KeyExchangeSettings& settings, const ChangedKey& changed,
               iso8583::Message& reply) {
  if (changed.for_peer.empty() || !settings.field) return;
  const bool as_bytes =
      settings.form == KeyForm::ecb && settings.field->type() == iso8583::FieldType::binary;
  reply.set(settings.field->field(),
            as_bytes ? base::from_hex(changed.for_peer).value_or("") : changed.for_peer);
}

}  // namespace switching
