#include "admin-api/routes/routes.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "hsm/master_keys.hpp"

namespace admin_api {
namespace {

constexpr std::size_t max_key_components = 9;
constexpr std::size_t max_key_block_bytes = 9999;

JsonObject key_version_json(const hsm::Key& key, const hsm::Key::Version& version) {
  const hsm::WrappedKey& value = version.key;
  const bool current = &version == key.current();
  return {{"version", version.number},
          {"state", current            ? "current"
                    : version.in_use() ? "in_use"
                                       : "retired"},
          {"algorithm", name_of(value.algorithm)},
          {"check_value", base::to_hex(value.check_value)},
          {"mode", name_of(value.limits.mode)},
          {"exportable", !value.limits.never_export},
          {"public_key", value.public_key.empty() ? Json() : Json(base::to_hex(value.public_key))},
          {"created_at", Context::show(version.created)},
          {"retired_at", Context::show(version.retired)}};
}

JsonObject key_json(const hsm::Key& key) {
  JsonArray versions;
  for (const hsm::Key::Version& version : key.versions) {
    versions.push_back(key_version_json(key, version));
  }
  const hsm::Key::Version* current = key.current();
  return {
      {"id", key.id.view()},
      {"usage", name_of(key.usage)},
      {"version", current != nullptr ? Json(current->number) : Json()},
      {"check_value", current != nullptr ? Json(base::to_hex(current->key.check_value)) : Json()},
      {"versions", std::move(versions)}};
}

JsonObject master_key_json(const hsm::MasterRecord& master) {
  return {{"key_id", base::to_hex(master.key.view())},
          {"backend", name_of(master.backend)},
          {"version", master.version},
          {"created_at", Context::show(master.created)}};
}

/// Empty if no key can have it.
hsm::KeyName key_in_path(const Call& call) {
  const std::string name = call.path("name");
  return base::is_slug(name) ? std::string_view(name) : "";
}

hsm::KeyName new_key_in_path(const Call& call) {
  const hsm::KeyName name = key_in_path(call);
  const std::string_view text = name.view();
  if (name.empty()) {
    call.refuse({base::ErrorCode::invalid_format, "name", std::string(base::slug_rule)});
  } else if (base::has_payment_card_number(text) || (text.size() >= 32 && base::from_hex(text))) {
    call.refuse(
        {.field = "name", .message = "looks like a key or a card number, and names are public"});
  }
  return name;
}

hsm::KeyUsage read_key_usage(const Call& call) {
  using enum hsm::KeyUsage;
  return call.body.required("usage")
      .one_of({pin, pvk, cvk, imk_ac, mac, bdk, kek, signing})
      .value_or(none);
}

hsm::Algorithm read_key_algorithm(const Call& call, hsm::KeyUsage usage) {
  using enum hsm::Algorithm;
  return call.body.optional("algorithm")
      .one_of({tdes, aes, secp256k1})
      .value_or(usage == hsm::KeyUsage::signing ? secp256k1 : tdes);
}

/// Hex, which may be in groups.
std::string read_hex_bytes(const Field& field) {
  std::string digits = field.text(200);
  std::erase(digits, ' ');
  auto bytes = base::from_hex(digits);
  ::explicit_bzero(digits.data(), digits.size());
  if (!bytes) field.refuse("must be pairs of hex digits", "INVALID_FORMAT");
  return std::move(bytes).value_or("");
}

hsm::ClearKey join_key_components(const Field& list) {
  std::vector<hsm::ClearKey> parts;
  std::array<char, 32> joined{};
  for (const Field& item : list.items(max_key_components)) {
    std::string bytes = read_hex_bytes(item);
    if (bytes.size() != 16 && bytes.size() != 24 && bytes.size() != 32) {
      item.refuse("must be 32, 48 or 64 hex digits");
    } else if (!parts.empty() && bytes.size() != parts[0].reveal().size()) {
      item.refuse("must be as long as the first");
    } else if (std::ranges::count(parts, std::string_view(bytes), &hsm::ClearKey::reveal) > 0) {
      item.refuse("is the same as an earlier one");
    } else {
      std::ranges::transform(bytes, joined, joined.begin(), std::bit_xor<char>());
      parts.emplace_back(bytes);
    }
    ::explicit_bzero(bytes.data(), bytes.size());
  }
  const hsm::ClearKey key({joined.data(), parts.empty() ? 0 : parts[0].reveal().size()});
  ::explicit_bzero(joined.data(), joined.size());
  return key;
}

using MakeKey = std::function<base::Result<hsm::WrappedKey>(hsm::Session&)>;

Preparation store_new_key(hsm::KeyName name, MakeKey make) {
  return [name, make = std::move(make)](const View& view) -> base::Result<Command, Refusal> {
    const auto key = view.services.device.call(make);
    if (!key) return base::fail(key);
    return [name, key = *key](Change& change) -> Outcome {
      const auto row = hsm::add_key_version(change.services.key_tables, name, key,
                                            hsm::Rotation::keep_all, change.step);
      if (!row) return base::fail(row);
      change.after_commit = [&device = change.services.device, row = *row] { device.learn(row); };
      JsonObject json = key_json(*row);
      if (const auto shared = hsm::find_other_usage(change.services.key_tables, key)) {
        json["warning"] = *shared;
      }
      return created(std::move(json));
    };
  };
}

Preparation import_key(Call& call) {
  const hsm::KeyName name = new_key_in_path(call);
  const hsm::KeyUsage usage = read_key_usage(call);
  const Field check_field = call.body.optional("check_value");
  const std::string check = read_hex_bytes(check_field);
  if (check_field && check.size() < 2) check_field.refuse("must be at least four hex digits");
  if (const Field block = call.body.optional("key_block")) {
    for (const char* other : {"components", "algorithm"}) {
      if (const Field extra = call.body.optional(other)) extra.refuse("cannot go with a key block");
    }
    const hsm::KeyName kek(call.body.required("kek").slug());
    return store_new_key(name, [=, text = block.text(max_key_block_bytes)](hsm::Session& session) {
      return session.import_key(kek, hsm::KeyForm::tr31, text, usage, check);
    });
  }
  const hsm::Algorithm algorithm = read_key_algorithm(call, usage);
  const hsm::ClearKey key = join_key_components(call.body.required("components"));
  return store_new_key(name, [=](hsm::Session& session) {
    return session.import_clear_key(usage, algorithm, key, check);
  });
}

Preparation generate_key(Call& call) {
  const hsm::KeyName name = new_key_in_path(call);
  const hsm::KeyUsage usage = read_key_usage(call);
  const hsm::Algorithm algorithm = read_key_algorithm(call, usage);
  const Field bits = call.body.optional("bits");
  const auto size = static_cast<std::size_t>(bits.integer(128, 256));
  if (size % 64 != 0) bits.refuse("must be 128, 192 or 256");
  if (bits && usage == hsm::KeyUsage::signing) bits.refuse("is not for a signing key");
  return store_new_key(name, [=](hsm::Session& session) {
    if (size == 0) return session.generate_key(usage, algorithm);
    return session.import_clear_key(usage, algorithm, hsm::random_key(algorithm, size / 8), "");
  });
}

hsm::VersionNumber read_key_version(const Field& field) {
  return static_cast<hsm::VersionNumber>(field.integer(1, UINT32_MAX));
}

const hsm::Key::Version* key_version_in(const hsm::Key& key, hsm::VersionNumber number) {
  if (number == 0) return key.current();
  const auto found = std::ranges::find(key.versions, number, &hsm::Key::Version::number);
  return found == key.versions.end() ? nullptr : &*found;
}

void destroy_in_device(hsm::Device& device, const hsm::WrappedKey& key) {
  const auto destroyed = std::make_shared<bool>(false);
  device.submit([=](hsm::Session& session) { *destroyed = session.destroy_key(key).has_value(); },
                [=, check = base::to_hex(key.check_value)](bool in_time) {
                  if (in_time && *destroyed) return;
                  base::log::warning("the retired signing key {} may still be in the token", check);
                });
}

Command retire_key(Call& call) {
  return [name = key_in_path(call), number = read_key_version(call.body.required("version")),
          force = call.body.optional("force").boolean()](Change& change) -> Outcome {
    hsm::Tables& tables = change.services.key_tables;
    const hsm::Key* before = tables.keys.find(name);
    if (before == nullptr) return not_found("key", "name");
    const hsm::Key::Version* version = key_version_in(*before, number);
    const hsm::WrappedKey old = version != nullptr ? version->key : hsm::WrappedKey();
    const auto row = hsm::retire_key_version(tables, name, number, force, change.step);
    if (!row) return base::fail(row);
    change.after_commit = [&device = change.services.device, row = *row, old] {
      device.learn(row);
      if (old.usage == hsm::KeyUsage::signing && !old.bytes.empty()) destroy_in_device(device, old);
    };
    return ok(key_json(*row));
  };
}

Preparation export_key(Call& call) {
  return [name = key_in_path(call), kek = hsm::KeyName(call.body.required("kek").slug()),
          number = read_key_version(call.body.optional("version"))](
             const View& view) -> base::Result<Command, Refusal> {
    const auto row = name.empty() ? std::nullopt : view.stored.find<hsm::Key>(name);
    if (!row) return not_found("key", "name");
    const hsm::Key::Version* version = key_version_in(*row, number);
    if (version == nullptr) return not_found("version", "version");
    const auto block = view.services.device.call([kek, key = version->key](hsm::Session& session) {
      return session.export_key(kek, hsm::KeyForm::tr31, key);
    });
    if (!block) return base::fail(block);
    // A command, so that the block leaves only once the audit trail has the export.
    return [reply = JsonObject{{"id", row->id.view()},
                               {"version", version->number},
                               {"check_value", base::to_hex(version->key.check_value)},
                               {"key_block", *block}}](Change& /*change*/) { return ok(reply); };
  };
}

Query list_keys(Call& /*call*/) {
  return [](const View& view) {
    std::vector<hsm::Key> keys;
    view.stored.all<hsm::Key>([&](const hsm::Key& key) { keys.push_back(key); });
    std::ranges::sort(keys, {}, [](const hsm::Key& key) { return key.id.view(); });
    JsonArray data;
    for (const hsm::Key& key : keys) data.push_back(key_json(key));
    return only_page(std::move(data));
  };
}

Query get_key(Call& call) {
  return [name = key_in_path(call)](const View& view) -> Outcome {
    const auto row = name.empty() ? std::nullopt : view.stored.find<hsm::Key>(name);
    if (!row) return not_found("key", "name");
    return ok(key_json(*row));
  };
}

Query get_master_key(Call& /*call*/) {
  return [](const View& view) {
    return ok(master_key_json(view.stored.at<hsm::MasterRecord>(hsm::MasterRecord::only)));
  };
}

/// A stream of one line, because it waits for the device and the disk on both sides of its step.
Stream rotate_master_key(Call& /*call*/) {
  return [](Lines& lines) -> base::Result<void, Refusal> {
    const Services& all = lines.services;
    if (all.cluster) {
      return refuse(409, "CONFLICT", "",
                    "the other nodes would lack the new key; leave the cluster to rotate it");
    }
    const auto master = hsm::rotate_master(all.store, all.key_tables, all.keys, all.device);
    if (!master && master.error().code != base::ErrorCode::unavailable) {
      // A key file that cannot be written is the operator's to mend, and no fault of the server's.
      return refuse(409, "CONFLICT", "", master.error().text());
    }
    if (!master) return base::fail(master);
    lines.target = base::to_hex(master->key.view());
    lines.send(master_key_json(*master));
    return {};
  };
}

}  // namespace

void add_key_routes(Router& router) {
  constexpr Permission manage = Permission::manage_keys;
  router.query("GET", "/v1/keys", manage, list_keys);
  router.query("GET", "/v1/keys/{name}", manage, get_key);
  router.prepared("POST", "/v1/keys/{name}/import", manage, import_key).carries_secrets = true;
  router.prepared("POST", "/v1/keys/{name}/generate", manage, generate_key);
  router.prepared("POST", "/v1/keys/{name}/export", manage, export_key).carries_secrets = true;
  router.command("POST", "/v1/keys/{name}/retire", manage, retire_key);
  router.query("GET", "/v1/master-key", manage, get_master_key);
  router.stream("POST", "/v1/master-key/rotate", manage, rotate_master_key);
}

}  // namespace admin_api
